"""The bill of materials, in SPDX 2.3."""

from __future__ import annotations

import hashlib
import re
import time
import uuid

from andesite_forge.installing.index import Bundled, File, Index, Package, to_json
from andesite_forge.packages.components import LICENSES

FILE_NAME = "andesite.spdx.json"

_Fields = dict[str, object]


def _id(*words: str) -> str:
    return "SPDXRef-" + re.sub("[^A-Za-z0-9.-]", "-", "-".join(words))


def _ours(package: Package, file: File, index: Index) -> _Fields:
    licenses = dict.fromkeys(["MIT", *(each.term for each in package.bundles)])
    return {
        "SPDXID": _id(file.name),
        "name": package.name,
        "versionInfo": index.release.version,
        "packageFileName": file.name,
        "checksums": [{"algorithm": "SHA256", "checksumValue": file.sha256}],
        "supplier": f"Organization: {index.maintainer.partition(' <')[0]}",
        "downloadLocation": "NOASSERTION",
        "filesAnalyzed": False,
        "licenseDeclared": "MIT",
        "licenseConcluded": " AND ".join(licenses),
    }


def _theirs(project: Bundled) -> _Fields:
    return {
        "SPDXID": _id(project.name, project.version),
        "name": project.name,
        "versionInfo": project.version,
        "downloadLocation": "NOASSERTION",
        "filesAnalyzed": False,
        "licenseDeclared": project.license,
    }


def text(index: Index) -> str:
    packages, relations = [], []
    for _, package in sorted(index.packages.items()):
        for kind, file in package.files.items():
            packages.append(_ours(package, file, index))
            own = _id(file.name)
            relations.append((_id("DOCUMENT"), "DESCRIBES", own))
            relations += [(own, "CONTAINS", _id(*each[:2])) for each in package.bundles]
            required = (index.packages[name] for name in package.requires if name in index.packages)
            relations += [
                (own, "DEPENDS_ON", _id(each.files[kind].name))
                for each in required
                if kind in each.files
            ]
    packages += map(
        _theirs, sorted({each for own in index.packages.values() for each in own.bundles})
    )

    digest = hashlib.sha256(to_json(index.to_fields()).encode()).digest()
    keys = ("spdxElementId", "relationshipType", "relatedSpdxElement")
    return to_json(
        {
            "spdxVersion": "SPDX-2.3",
            "dataLicense": "CC0-1.0",
            "SPDXID": _id("DOCUMENT"),
            "name": f"andesite-{index.release.version}",
            "documentNamespace": uuid.UUID(bytes=digest[:16], version=4).urn,
            "creationInfo": {
                "created": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(index.release.time)),
                "creators": [f"Tool: andesite-forge-{index.release.version}"],
            },
            "hasExtractedLicensingInfos": [
                {"licenseId": name, "extractedText": "https://docs.nvidia.com/cuda/eula/"}
                for name in sorted({str(each["licenseDeclared"]) for each in packages})
                if name == LICENSES["cuda-runtime"]
            ],
            "packages": packages,
            "relationships": [dict(zip(keys, relation)) for relation in relations],
        }
    )

"""Holds both parsers to cases.json, and to each other."""

import json
import random
from pathlib import Path

import pytest

from andesite_targets import TargetError, processors

CASES = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))


def cases(kind):
    names = [case.get("text", case.get("device")) for case in CASES[kind]]
    return pytest.mark.parametrize("case", CASES[kind], ids=names)


def refusal(parse, text):
    with pytest.raises(TargetError) as caught:
        parse(text)
    return str(caught.value)


@cases("targets")
def test_target_has_one_canonical_spelling(parser, case):
    assert parser.target(case["text"]) == [case["id"], case["slug"]]


@cases("bad_targets")
def test_bad_target_is_refused_by_name(parser, case):
    message = refusal(parser.target, case["text"])
    assert all(words in message for words in case["says"]), message


@cases("devices")
def test_device_name_may_have_unknown_features(parser, case):
    assert parser.device(case["text"]) == case["id"]


@cases("bad_devices")
def test_bad_device_is_refused_by_name(parser, case):
    message = refusal(parser.device, case["text"])
    assert all(words in message for words in case["says"]), message


@cases("matches")
def test_most_specific_code_wins_in_any_order(parser, case):
    ranked = case["most_specific_first"]
    for start in range(len(ranked) + 1):
        runnable = ranked[start:]
        best = runnable[0] if runnable else None
        candidates = runnable + case["refused"]
        assert parser.match(case["device"], candidates) == (best, runnable)
        assert parser.match(case["device"], candidates[::-1]) == (best, runnable[::-1])


def random_target(rng):
    processor = rng.choice(list(processors().values()))
    features = [name + rng.choice("+-") for name in processor.features if rng.random() < 0.6]
    return processor.name, features


def test_any_spelling_of_any_target_parses_back(parser):
    rng = random.Random(1)
    ids_by_slug = {}
    for _ in range(1000):
        name, features = random_target(rng)
        prefix = rng.choice(["", "amdgcn-amd-amdhsa--"]) if name.startswith("gfx") else ""
        text = ":".join([prefix + name, *rng.sample(features * 2, 2 * len(features))])
        text = "".join(rng.choice([letter, letter.upper()]) for letter in text)
        canonical, slug = parser.target(text)
        assert canonical == ":".join([name, *sorted(features)])
        assert ids_by_slug.setdefault(slug, canonical) == canonical


def test_parsers_agree_on_mistyped_targets(python_parser, cpp_parser):
    def outcome(parse, text):
        try:
            return parse(text)
        except TargetError as error:
            # The parsers measure nearness differently, but each must suggest something valid.
            cause, _, advice = str(error).rpartition("; ")
            assert python_parser.target(advice.split("'")[1])
            return f"refused: {cause}"

    rng = random.Random(2)
    refused = 0
    for _ in range(1000):
        name, features = random_target(rng)
        letters = list(":".join([name, *features]))
        for _ in range(rng.randrange(3)):
            start = rng.randrange(len(letters) + 1)
            letters[start : start + rng.randrange(2)] = rng.choice(["", *"019ax:+- _é"])
        text = "".join(letters)
        expected = outcome(python_parser.target, text)
        assert outcome(cpp_parser.target, text) == expected, text
        assert outcome(cpp_parser.device, text) == outcome(python_parser.device, text), text
        refused += isinstance(expected, str)
    assert 300 < refused < 700


def test_parsers_agree_on_matching(python_parser, cpp_parser):
    def draw():
        name, features = random_target(rng)
        return ":".join([name, *features])

    rng = random.Random(3)
    matched = 0
    for _ in range(200):
        device, candidates = draw(), [draw() for _ in range(60)]
        expected = python_parser.match(device, candidates)
        assert cpp_parser.match(device, candidates) == expected
        matched += expected[0] is not None
    assert matched > 100

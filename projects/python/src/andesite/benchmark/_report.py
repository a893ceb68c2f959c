"""The verdict on each row, and the report as text."""

from __future__ import annotations

import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from andesite.benchmark._table import Row

Record = Mapping[str, Any]


def _verdict(row: Row, mean: float, least: float) -> str:
    if not (row.floor and row.goal):
        return "measured"
    if row.goal.is_met(mean, least):
        return "at the goal"
    return "over the floor" if row.floor.is_met(mean, least) else "under the floor"


def summarized(row: Row, cases: Sequence[Record]) -> dict[str, Any]:
    """A row with a failed case has no figures: the rest would flatter it."""
    summary: dict[str, Any] = {"name": row.name, "title": row.title, "peer": row.peer}
    if row.floor and row.goal:
        summary |= {"floor": row.floor._asdict(), "goal": row.goal._asdict()}
    if any("failure" in case for case in cases):
        return {**summary, "verdict": "failed", "cases": cases}
    ratios = [case["ratio"] for case in cases]
    mean, least = statistics.geometric_mean(ratios), min(ratios)
    summary |= {"mean": mean, "least": least, "most": max(ratios)}
    return {**summary, "verdict": _verdict(row, mean, least), "cases": cases}


def has_failures(report: Record) -> bool:
    return any(row["verdict"] == "failed" for row in report["rows"])


def progress_line(row: str, case: Record) -> str:
    start = f"{row:<18} {case['shape']:<42}"
    if "failure" in case:
        return f"{start} FAILED: {case['failure']}"
    ours, theirs = case["seconds"] * 1e6, case["peer_seconds"] * 1e6
    rates = f"{case['flops'] / ours / 1e6:5.0f} TFLOP/s {case['bytes'] / ours / 1e6:5.2f} TB/s"
    return f"{start} {ours:8.1f} us against {theirs:8.1f}: {case['ratio']:5.2f} {rates}"


def _bar(bar: Record | None) -> str:
    return ", ".join(f"{name} {value:g}" for name, value in (bar or {}).items() if value)


def _line(row: Record) -> str:
    figures = [f"{row[key]:.2f}" if key in row else "" for key in ("mean", "least", "most")]
    bars = _bar(row.get("floor")), _bar(row.get("goal"))
    return f"| {' | '.join([row['title'], row['peer'], *figures, *bars, row['verdict']])} |"


def caption(report: Record) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in report["versions"].items())
    return f"{report['card']} ({report['origin']}): {versions}"


def markdown(report: Record) -> str:
    ceilings = report["ceilings"]
    lines = [
        "| Speed over the peer's | Peer | Geometric mean | Least | Most | Floor | Goal | Verdict |",
        "| --- | --- | ---: | ---: | ---: | --- | --- | --- |",
        *map(_line, report["rows"]),
        "",
        f"{caption(report)}.",
        f"An empty kernel takes {ceilings['launch_seconds'] * 1e6:.1f} us, and a copy moves"
        f" {ceilings['copy_bytes_per_second'] / 1e12:.2f} TB/s. The seed was {report['seed']},"
        f" and the run took {report['seconds']:.0f} s.",
    ]
    return "\n".join(lines)

"""Draws a report: a line for each row, with a dot for each of its cases."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from andesite.benchmark import _report

Record = Mapping[str, Any]

_TICKS = (0.125, 0.25, 0.5, 0.7, 1, 1.4, 2, 4, 8)
_SEEDED = "-seeded"
_STYLES: dict[str, dict[str, Any]] = {
    "A standard shape": {"color": "#1f5fa8", "s": 26, "alpha": 0.75, "linewidths": 0},
    "A seeded shape": {"color": "#e08a2e", "s": 14, "alpha": 0.65, "linewidths": 0},
    "Geometric mean": {"color": "black", "marker": "|", "s": 190, "linewidths": 2},
}


def _lines(rows: Sequence[Record]) -> dict[str, list[Record]]:
    """A seeded row shares the line of its standard one."""
    lines: dict[str, list[Record]] = {}
    for row in rows:
        lines.setdefault(row["name"].removesuffix(_SEEDED), []).append(row)
    return lines


def _draw_line(axes: Axes, place: int, rows: Sequence[Record]) -> None:
    def dots(label: str, values: Sequence[float], height: float) -> None:
        axes.scatter(values, [height] * len(values), label=label, **_STYLES[label])

    for row in rows:
        ratios = [case["ratio"] for case in row["cases"] if "ratio" in case]
        if row["name"].endswith(_SEEDED):
            dots("A seeded shape", ratios, place + 0.3)
        else:
            dots("A standard shape", ratios, place)
    if "mean" in rows[0]:
        dots("Geometric mean", [rows[0]["mean"]], place)
    failed = any(row["verdict"] == "failed" for row in rows)
    figure = "failed" if failed else f"{rows[0]['mean']:.2f}"
    axes.text(1.015, place, figure, va="center", transform=axes.get_yaxis_transform())


def svg(report: Record) -> str:
    lines = list(_lines(report["rows"]).values())
    figure = Figure(figsize=(8.6, 1.5 + 0.32 * len(lines)), layout="constrained")
    axes = figure.subplots()
    axes.set_xscale("log", base=2)
    axes.axvline(1, color="gray", linewidth=1)
    for place, rows in enumerate(lines):
        _draw_line(axes, place, rows)

    low, high = axes.get_xlim()
    ticks = [tick for tick in _TICKS if low <= tick <= high]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()
    axes.set_yticks(
        range(len(lines)), [f"{rows[0]['title']} / {rows[0]['peer']}" for rows in lines]
    )
    axes.set_ylim(len(lines) - 0.3, -0.7)
    axes.set_xlabel("Andesite's speed over the peer's")
    axes.grid(axis="x", alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    handles, labels = axes.get_legend_handles_labels()
    legend = dict(zip(labels, handles, strict=True))
    figure.legend(legend.values(), legend, loc="outside upper right", ncols=3, frameon=False)
    figure.supxlabel(_report.caption(report), fontsize=7, color="gray")

    text = io.StringIO()
    # The same report gives the same bytes, and its words stay words.
    with matplotlib.rc_context({"svg.hashsalt": "andesite", "svg.fonttype": "none"}):
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator")))
    return text.getvalue()

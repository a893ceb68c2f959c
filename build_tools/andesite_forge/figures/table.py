"""A measured figure beside its floor and its goal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Optional


class Bar(NamedTuple):
    """More is better if the goal is above the floor."""

    floor: float
    goal: float

    def verdict(self, value: float) -> str:
        sign = 1 if self.goal > self.floor else -1
        if sign * value >= sign * self.goal:
            return "at the goal"
        return "within the floor" if sign * value >= sign * self.floor else "misses the floor"


class Figure(NamedTuple):
    measure: str
    value: float
    unit: str
    origin: str  # built or simulated
    bar: Optional[Bar] = None  # noqa: UP045, since a named tuple's types are read at run time


class Table(NamedTuple):
    name: str
    figures: Sequence[Figure]


def _cells(figure: Figure) -> list[str]:
    def amount(value: float) -> str:
        return f"{value:{'.0f' if value >= 100 else '.3g'}} {figure.unit}".rstrip()

    bar = figure.bar
    judged = [amount(bar.floor), amount(bar.goal), bar.verdict(figure.value)] if bar else [""] * 3
    return [figure.measure, amount(figure.value), figure.origin, *judged]


def markdown(table: Table) -> str:
    lines = [
        [table.name, "Figure", "Origin", "Floor", "Goal", "Verdict"],
        ["---", "---:", "---", "---:", "---:", "---"],
        *map(_cells, table.figures),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

"""Carry the scatter of trials, and whatever is missing or unknown, through a claim's arithmetic."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Span:
    """A result worked out from means, with the least and the most that it could be.

    `low` and `high` each hold two ends: the first from the extreme trials, and the second from the
    95% intervals. A yes is 1 and a no is 0, so an answer that could be either spans 0 to 1.
    """

    value: float
    low: np.ndarray
    high: np.ndarray

    @staticmethod
    def of(value: "Span | float") -> "Span":
        """Make a span of a number that is known exactly."""
        return value if isinstance(value, Span) else Span.between(value, value, value)

    @staticmethod
    def between(value: float, low: float, high: float) -> "Span":
        """Make a span whose range does not come from trials."""
        return Span(float(value), np.full(2, float(low)), np.full(2, float(high)))

    @staticmethod
    def of_point(row: Mapping[Any, Any], column: str) -> "Span":
        """Make a span of a point's mean. A single trial has no scatter."""
        if not row.get("bars"):
            return Span.of(row[column])
        low, high = (np.array([row[a], row[b]]) for a, b in (("least", "low"), ("most", "high")))
        return Span(row[column], np.fmin(low, row[column]), np.fmax(high, row[column]))

    def __sub__(self, other: "Span | float") -> "Span":
        other = Span.of(other)
        return Span(self.value - other.value, self.low - other.high, self.high - other.low)

    def __mul__(self, positive: float) -> "Span":
        return Span(self.value * positive, self.low * positive, self.high * positive)

    def __truediv__(self, other: "Span") -> "Span":
        return Span(self.value / other.value, self.low / other.high, self.high / other.low)

    def __gt__(self, other: "Span | float") -> "Span":
        other = Span.of(other)
        surely, possibly = self.low > other.high, self.high > other.low
        return Span(float(self.value > other.value), surely * 1.0, possibly * 1.0)

    def within(self, percent: float, of: "Span") -> "Span":
        """Say whether this is within that share of the other, the edge included."""
        ratio, share = self / of, percent / 100 + 1e-9
        return every([ratio > 1 - share, Span.of(1 + share) > ratio])


UNKNOWN = Span.between(math.nan, 0, math.inf)  # a rate or time that was not measured


def combined(how: Callable[..., Any], spans: Iterable[Span]) -> Span:
    """Apply `np.min`, `np.max` or `np.median`. The value leaves out what was not measured."""
    spans = list(spans)
    values = [span.value for span in spans if not math.isnan(span.value)]
    low, high = how([span.low for span in spans], axis=0), how([s.high for s in spans], axis=0)
    return Span(float(how(values)), low, high)


def every(answers: Iterable[Span]) -> Span:
    """Say whether all of the answers are yes."""
    return combined(np.min, answers)

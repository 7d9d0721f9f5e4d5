"""Raise the offered rate past saturation, and close in on the rate at which loss begins."""

from collections.abc import Callable
from dataclasses import dataclass

from netsm4.errors import Netsm4Error
from netsm4.records.sweeps import ALLOWED_LOSS

_RISE = 1.15
_LEAST_RISE = 1.02  # A generator that gives less than this for _RISE has reached its limit.
_CLOSE_ENOUGH = 1.003
_BEYOND = (1.25, 2.0)
_MOST_HALVINGS, _MOST_RISES = 10, 100


@dataclass(frozen=True)
class Point:
    offered_pps: float
    received_pps: float

    @property
    def lossy(self) -> bool:
        return self.received_pps < self.offered_pps * (1 - ALLOWED_LOSS)


@dataclass(frozen=True)
class Sweep:
    """The steps, by offered rate. Unless it is `saturated`, the generator limited the peak."""

    points: list[Point]
    saturated: bool


def sweep(offer: Callable[[float], Point], start_pps: float) -> Sweep:
    """Search for the peak rate. `offer` asks a generator for a rate, and gives those seen."""
    points: list[Point] = []

    def loses(pps: float) -> bool:
        points.append(offer(pps))
        return points[-1].lossy

    def result(saturated: bool) -> Sweep:
        return Sweep(sorted(points, key=lambda point: point.offered_pps), saturated)

    good, bad = start_pps, None
    while loses(good):
        if len(points) > _MOST_HALVINGS:
            raise Netsm4Error(
                f"packets are lost even at {good:.0f} packets a second; check with `netsm4 "
                "doctor` that every loop port is up"
            )
        good, bad = good / 2, good
    while bad is None:
        if loses(good * _RISE):
            bad = good * _RISE
            break
        stuck = points[-1].offered_pps < points[-2].offered_pps * _LEAST_RISE
        if stuck or len(points) > _MOST_RISES:
            return result(saturated=False)
        good *= _RISE
    while bad / good > _CLOSE_ENOUGH:
        middle = (good + bad) / 2
        good, bad = (good, middle) if loses(middle) else (middle, bad)
    for share in _BEYOND:
        loses(bad * share)
    return result(saturated=True)

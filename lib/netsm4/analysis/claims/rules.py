"""What a claim is, and the tolerance of each kind of claim. None is ever fitted to a result."""

from collections.abc import Callable
from dataclasses import dataclass

from netsm4.analysis.claims.facts import Facts
from netsm4.analysis.claims.spans import Span
from netsm4.analysis.evidence import STALE


@dataclass(frozen=True)
class Rule:
    """A tolerance. Its function `holds(ours, published)` decides a claim."""

    tolerance: str
    holds: Callable[[float, float], bool]


def _near(percent: float, words: str = "", offset: float = 0, or_points: float = 0) -> Rule:
    """Allow that share of the published value plus `offset`, or else that many points."""

    def holds(ours: float, published: float) -> bool:
        return abs(ours - published) <= max((published + offset) * percent / 100, or_points) + 1e-9

    return Rule(f"{percent}%{words}", holds)


RATE_PERCENT = 5
RATIO_PERCENT = 2 * RATE_PERCENT  # a ratio has the errors of two rates
LATENCY_PERCENT = 10

COUNT = Rule("exact", lambda ours, published: ours == published)
YES = Rule("yes or no", COUNT.holds)
RATE = _near(RATE_PERCENT)
RATIO = _near(RATIO_PERCENT)
GAIN = _near(RATIO_PERCENT, " of the ratio", offset=100)  # A gain of 50% is a ratio of 150%.
LATENCY = _near(LATENCY_PERCENT)
SHARE = _near(10, " or 0.5 points", or_points=0.5)
AT_LEAST = Rule("at least", lambda ours, published: ours >= published)
AT_MOST = Rule("at most", lambda ours, published: ours <= published)
BELOW = Rule("below", lambda ours, published: ours < published)
ABOVE = Rule("above", lambda ours, published: ours > published)

# The sources that may decide a claim, strongest first.
BY_MODEL = ("measured", "modelled")
BY_MEASUREMENT = ("measured",)  # the model assumes the claim, or says nothing of it
BY_COMPILER = ("measured", "compiler", "compiler" + STALE)
BY_EMULATION = ("measured", "emulated")
BY_ARITHMETIC = ("published",)  # on a standard or a paper's own figures, which can only refute

MODEL_ASSUMES_IT = "Our model takes this for granted, so only a measurement can test it."
BUILT_SO = "We wrote our program to do this because the paper says so. It is no independent test."


@dataclass(frozen=True)
class Claim:
    """A statement in a paper that can be checked.

    A claim about a number names its row of data/published by `number`, or else by `id`. A claim
    that is true or false gives its `section` instead.

    `reason` says why our own result differs, or why there is none. `assumes` says what our result
    takes for granted. Both are left out beside a user's measurement, of which we cannot know them.
    """

    id: str
    text: str
    rule: Rule
    sources: tuple[str, ...]
    find: Callable[[Facts], Span | float]
    reason: str = ""
    section: str = ""
    number: str = ""
    assumes: str = ""


def yes_or_no(
    name: str,
    section: str,
    text: str,
    sources: tuple[str, ...],
    find: Callable[[Facts], Span | bool],
    reason: str = "",
    assumes: str = "",
) -> Claim:
    """Make a claim that is true or false."""
    return Claim(name, text, YES, sources, find, reason, section, assumes=assumes)

"""From a claim and the evidence to a verdict."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from netsm4.analysis.claims.facts import Facts, SeveralSetups
from netsm4.analysis.claims.rules import ONLY_MEASURED, TIMED, YES, Claim
from netsm4.analysis.evidence import STALE, Evidence
from netsm4.analysis.exhibit import Skipped
from netsm4.model.parameters import PARAMETERS

CONFIRMED = "confirmed"
CONSISTENT = "consistent with the model"
DIFFERS = "differs"
NEEDS_HARDWARE = "needs hardware"
VERDICTS = (CONFIRMED, CONSISTENT, DIFFERS, NEEDS_HARDWARE)

MOST_SETUPS = 40


@dataclass(frozen=True)
class _Found:
    value: float | None
    source: str
    notes: list[str] = field(default_factory=list)


def verdict(claim: Claim, paper: str, evidence: Evidence) -> dict[str, Any]:
    """The claim's row of claims.csv. Raises `Skipped` if it lacks data that needs no switch."""
    if claim.rule is YES:
        stated: dict[str, Any] = {"value": 1.0, "section": claim.section, "unit": ""}
    else:
        name = claim.number or claim.id
        stated = {key: evidence.numbers.at[name, key] for key in ("value", "section", "unit")}
    left_out: list[str] = []
    try:
        found = _strongest(claim, evidence, stated["value"], left_out)
        decided, why = _decide(claim, found, stated["value"])
    except Skipped as missing:
        if claim.sources not in (TIMED, ONLY_MEASURED):
            raise
        found, decided = _Found(None, "published"), NEEDS_HARDWARE
        why = claim.reason if claim.sources == ONLY_MEASURED else f"There is {missing}."
    if decided == DIFFERS and found.source == "modelled":
        found.notes.extend(_with_the_papers_frame(claim, evidence))
    stale = ["The P4 has changed since this record."] if found.source.endswith(STALE) else []
    return {
        "id": claim.id,
        "paper": paper,
        "section": stated["section"],
        "claim": claim.text,
        "published": _shown(claim, stated["value"]),
        "ours": _shown(claim, found.value),
        "unit": stated["unit"],
        "source": found.source,
        "tolerance": claim.rule.tolerance,
        "verdict": decided,
        "why": " ".join(dict.fromkeys([why, *found.notes, *left_out, *stale])).strip(),
    }


def _decide(claim: Claim, found: _Found, published: float) -> tuple[str, str]:
    """A published number never confirms itself, directly or through a parameter solved from it."""
    solved = [p.name for p in PARAMETERS if (claim.number or claim.id) in p.solved_from]
    if found.source == "modelled" and solved:
        return NEEDS_HARDWARE, f"The model's {solved[0]} was solved from this very result."
    if not _holds(claim, found, published):
        lower = claim.if_lower and found.value is not None and found.value < published
        reason = "" if found.source == "measured" else claim.if_lower if lower else claim.reason
        why = f"{_gap(claim, found, published)} {reason}".strip()
        return DIFFERS, why or ("" if found.notes else "The rows do not bear this out.")
    if found.source == "published":
        return NEEDS_HARDWARE, "Only published numbers bear on this."
    return (CONSISTENT if found.source == "modelled" else CONFIRMED), ""


def _holds(claim: Claim, found: _Found, published: float) -> bool:
    return found.value is not None and bool(claim.rule.holds(found.value, published))


def _strongest(claim: Claim, evidence: Evidence, published: float, left_out: list[str]) -> _Found:
    """The result from the first source that has one. Of several setups, one that fails counts."""
    reasons = []
    for source in claim.sources:
        results, setups = [], list[str | None]([None])
        while setups:
            facts = Facts(evidence, source, setups.pop(0), left_out=left_out)
            try:
                results.append(_Found(_value(claim, facts), source, facts.notes))
            except SeveralSetups as several:
                setups = list(several.args) if len(several.args) <= MOST_SETUPS else []
                reasons.append(Skipped(f"no judging {len(several.args)} setups at once"))
            except Skipped as missing:
                reasons.append(missing)
        if results:
            worst = min(results, key=lambda found: _holds(claim, found, published))
            if len(results) > 1:
                worst.notes.append(f"It must hold in each of {len(results)} setups.")
            return worst
    raise reasons[0]


def _value(claim: Claim, facts: Facts) -> float:
    try:
        with np.errstate(all="ignore"):
            value = float(claim.find(facts))
    except ZeroDivisionError:
        value = math.nan
    if not math.isfinite(value):
        raise Skipped("no ratio to a result of zero")
    return value


def _gap(claim: Claim, found: _Found, published: float) -> str:
    """How far off a rate or a time is. Other gaps are plain from the two values."""
    if found.value is None or not published or not claim.rule.tolerance.endswith("%"):
        return ""
    gap = 100 * (found.value / published - 1)
    return f"{abs(gap):.1f}% {'above' if gap > 0 else 'below'} the published value."


def _with_the_papers_frame(claim: Claim, evidence: Evidence) -> list[str]:
    """Tell the model's own error from the part that our program's frame explains."""
    points = evidence.validation
    same = points[(points["id"] == claim.id) & (points["role"] == "held out")]
    return [f"With the paper's frame the model gives {value:.4g}." for value in same["modelled"]]


def _shown(claim: Claim, value: float | None) -> float | str | None:
    if value is None:
        return None
    if claim.rule is YES:
        return "yes" if value else "no"
    return value if value == round(value) else float(f"{value:.5g}")

"""From a claim and the evidence to a verdict."""

import math
from dataclasses import dataclass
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
    value: float
    source: str
    notes: list[str]


def verdict(claim: Claim, paper: str, evidence: Evidence) -> dict[str, Any]:
    """The claim's row of claims.csv. Raises `Skipped` if it lacks data that needs no switch."""
    row: dict[str, Any] = {"id": claim.id, "paper": paper, "claim": claim.text}
    if claim.rule is YES:
        published, row["section"], row["unit"] = 1.0, claim.section, ""
    else:
        number = evidence.numbers.loc[[claim.number or claim.id]].iloc[0]
        published, row["section"], row["unit"] = number["value"], number["section"], number["unit"]
    row |= {"published": _shown(claim, published), "tolerance": claim.rule.tolerance}
    remarks: list[str] = []
    try:
        found = _strongest(claim, evidence, published, remarks)
    except Skipped as missing:
        if claim.sources not in (TIMED, ONLY_MEASURED):
            raise
        reason = claim.reason if claim.sources == ONLY_MEASURED else ""
        why = [reason or f"There is {missing}.", *remarks]
        return row | {
            "ours": None,
            "source": "published",
            "verdict": NEEDS_HARDWARE,
            "why": " ".join(why),
        }
    decided, why_so = _decide(claim, found, published)
    why = [why_so, *dict.fromkeys(remarks + found.notes)]
    if found.source.endswith(STALE):
        why.append("The P4 has changed since this record was made.")
    ours = _shown(claim, found.value)
    return row | {
        "ours": ours,
        "source": found.source,
        "verdict": decided,
        "why": " ".join(filter(None, why)),
    }


def _decide(claim: Claim, found: _Found, published: float) -> tuple[str, str]:
    """A published number never confirms itself, directly or through a parameter solved from it."""
    solved = [p.name for p in PARAMETERS if (claim.number or claim.id) in p.solved_from]
    if found.source == "modelled" and solved:
        return NEEDS_HARDWARE, f"The model's {solved[0]} was solved from this very result."
    if not claim.rule.holds(found.value, published):
        reason = "" if found.source == "measured" else claim.reason
        return DIFFERS, f"{_gap(claim, found, published)} {reason}".strip() or _NOT_SO
    if found.source == "published":
        return NEEDS_HARDWARE, "Only published numbers bear on this."
    return (CONSISTENT if found.source == "modelled" else CONFIRMED), ""


_NOT_SO = "The rows do not bear this out."


def _strongest(claim: Claim, evidence: Evidence, published: float, remarks: list[str]) -> _Found:
    """The result from the first source that has one. Of several setups, one that fails counts."""
    reasons = []
    for source in claim.sources:
        results, setups = [], list[str | None]([None])
        while setups:
            facts = Facts(evidence, source, setups.pop(0))
            try:
                results.append(_Found(_value(claim, facts), source, facts.notes))
            except SeveralSetups as several:
                if len(several.args) > MOST_SETUPS:
                    remarks.append(f"Rows of more than {MOST_SETUPS} setups are left out.")
                    reasons.append(Skipped("no one setup to judge"))
                    break
                setups = list(several.args)
            except Skipped as missing:
                reasons.append(missing)
                remarks += [
                    note for note in facts.notes if "left out" in note and note not in remarks
                ]
        if results:
            if len(results) > 1:
                remarks.append(f"It must hold in each of {len(results)} setups.")
            return min(results, key=lambda found: bool(claim.rule.holds(found.value, published)))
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
    if not claim.rule.tolerance.endswith("%") or not published:
        return (
            ""
            if claim.rule is YES or claim.reason and found.source != "measured"
            else "Outside the tolerance."
        )
    gap = 100 * (found.value / published - 1)
    return f"{abs(gap):.1f}% {'above' if gap > 0 else 'below'} the published value."


def _shown(claim: Claim, value: float) -> float | str:
    if claim.rule is YES:
        return "yes" if value else "no"
    return value if value == round(value) else float(f"{value:.5g}")

"""Decide one claim on the evidence, and explain the verdict."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netsm4.analysis import builds, citations
from netsm4.analysis.claims.facts import Facts, Trail
from netsm4.analysis.claims.rules import BUILT_SO, BY_MEASUREMENT, BY_MODEL, YES, Claim
from netsm4.analysis.claims.scenarios import NOMINAL, UNCAPPED, WITH_OTHER_CHOICES, Scenario
from netsm4.analysis.claims.spans import Span
from netsm4.analysis.evidence import STALE, Evidence
from netsm4.analysis.exhibit import Skipped
from netsm4.model.parameters import PARAMETERS
from netsm4.programs import SHIPPED
from netsm4.programs.open_choices import choices_of

CONFIRMED = "confirmed"
CONSISTENT = "consistent with the model"
DIFFERS = "differs"
NEEDS_HARDWARE = "needs hardware"
INCONCLUSIVE = "inconclusive"
BY_CONSTRUCTION = "true by construction"
VERDICTS = (CONFIRMED, CONSISTENT, DIFFERS, NEEDS_HARDWARE, INCONCLUSIVE, BY_CONSTRUCTION)
# Of the verdicts in several setups, the first in this order stands.
_WORST_FIRST = (DIFFERS, INCONCLUSIVE, BY_CONSTRUCTION, CONSISTENT, CONFIRMED, NEEDS_HARDWARE)

# What a result of each source assumes, unless its claim says more.
_OUR_P4 = "The authors' code is not public. We wrote the P4 from the paper, and "
_ASSUMED = {
    "emulated": _OUR_P4 + "ran it in our software switch.",
    "compiler": _OUR_P4 + "compiled it with the open-source Tofino compiler.",
    "modelled": _OUR_P4 + "worked out its speed from its passes and frame sizes with our model.",
}


@dataclass(frozen=True)
class _Result:
    """A claim's result in one setup. `others` has a modelled value in each other scenario."""

    claim: Claim
    published: float
    span: Span
    facts: Facts
    others: dict[Scenario, float]

    def value_in(self, scenario: Scenario) -> float:
        return self.others.get(scenario, self.span.value)

    def holds_in(self, scenario: Scenario) -> bool:
        return self.claim.rule.holds(self.value_in(scenario), self.published)

    @property
    def undecided(self) -> bool:
        """Say whether the trials, and the interval too, lie both in and outside the tolerance."""
        ranges = zip(self.span.low, self.span.high, strict=True)
        # Test both ends of each range, and the value in it that is nearest to the published one.
        tests = ((low, high, min(max(self.published, low), high)) for low, high in ranges)
        return all(len({self.claim.rule.holds(v, self.published) for v in t}) > 1 for t in tests)


def verdict(claim: Claim, evidence: Evidence) -> dict[str, Any]:
    """Return the claim's row of claims.csv, and whether it is `touched` by the user's rows.

    Raise `Skipped` if the claim lacks data that needs no switch.
    """
    row: dict[str, Any] = {"id": claim.id, "claim": claim.text, "section": claim.section}
    row |= {"unit": "", "tolerance": claim.rule.tolerance}
    published, cited = 1.0, []
    if claim.rule is not YES:
        name = claim.number or claim.id
        row |= {key: evidence.numbers.at[name, key] for key in ("section", "unit")}
        published, cited = evidence.number(name), [evidence.numbers.origin[name]]
    left_out: list[str] = []
    try:
        results = _from_strongest_source(claim, evidence, published, left_out)
    except Skipped as missing:
        if claim.sources not in (BY_MODEL, BY_MEASUREMENT):
            raise
        why = [claim.reason if claim.sources == BY_MEASUREMENT else f"There is {missing}."]
        row |= {"verdict": NEEDS_HARDWARE, "source": "published", "program": "", "assumes": ""}
        row |= dict.fromkeys(("ours", "low", "high"))
    else:
        result = min(results, key=lambda one: _WORST_FIRST.index(_decide(one)[0]))
        row["verdict"], reason = _decide(result)
        row |= _found(result, row["verdict"])
        why = [reason, *result.facts.trail.notes, *_on_the_rows(result), _on_the_setups(results)]
        for trail in (one.facts.trail for one in results):
            cited += [*trail.cited, *(used["origin"] for used in trail.points)]
    row["why"] = " ".join(filter(None, dict.fromkeys([*why, *left_out])))
    row["raw_rows"] = citations.joined(cited)
    touched = citations.cites_any(row["raw_rows"], evidence.given) or (evidence.given and left_out)
    return row | {"published": _shown(claim, published), "touched": bool(touched)}


def _decide(result: _Result) -> tuple[str, str]:
    """Return the verdict in one setup, and the first sentences of its reason."""
    claim, source, trail = result.claim, result.facts.source, result.facts.trail
    if why := trail.untested or _rests_on_a_parameter(result):
        return NEEDS_HARDWARE, why
    if result.undecided:
        why = trail.unknown or _what_to_measure(trail)
        return (NEEDS_HARDWARE if trail.unknown else INCONCLUSIVE), why
    if result.holds_in(NOMINAL):
        if source == "published":
            return NEEDS_HARDWARE, "Only the paper's own numbers bear on this."
        if source != "measured" and claim.assumes == BUILT_SO:
            return BY_CONSTRUCTION, ""
        if result.published == result.span.value == 0:
            return BY_CONSTRUCTION, "The design has no use for this resource, so any build takes 0."
        return (CONSISTENT if source == "modelled" else CONFIRMED), ""
    # A claim is refuted only if it fails however the open questions are settled.
    if any(map(result.holds_in, WITH_OTHER_CHOICES)):
        return NEEDS_HARDWARE, f"The model misses this, but reaches it {_other_choices(result)}."
    why = f"{_gap(result)} {'' if source == 'measured' else claim.reason}".strip()
    return DIFFERS, why or ("" if trail.notes else "The rows do not bear this out.")


def _what_to_measure(trail: Trail) -> str:
    if trail.missing:
        return f"What is missing could change the answer. Measure {'; '.join(trail.missing)}."
    scattered = (row for row in trail.points if row.get("bars"))
    row = min(scattered, key=lambda row: row["least"] / row["most"], default=None)
    if row is None:
        return "The rows that it is compared with are of several setups. Keep only one of them."
    return (
        "The trials scatter across the limit of the tolerance. Run more trials, starting with "
        f"{row['program']} at {row.get('payload_bytes') or row['bytes']:g} B, which scatters most."
    )


def _rests_on_a_parameter(result: _Result) -> str:
    """Explain, if the answer turns on a parameter of the model that is fitted or unconfirmed."""
    claim = result.claim
    if result.facts.source != "modelled":
        return ""
    for parameter in PARAMETERS:
        if (claim.number or claim.id) in parameter.solved_from:
            return f"The model cannot test this, since its {parameter.name} was fitted to it."
    for capped in (NOMINAL, *WITH_OTHER_CHOICES):
        uncapped = replace(capped, pipes_limit=False)
        if result.holds_in(capped) != result.holds_in(uncapped):
            with_cap, without, other = (_words(result, s) for s in (NOMINAL, UNCAPPED, uncapped))
            why = (
                "This depends on how many packets a second the switch's pipes can process, which "
                f"is not published. The model gives {with_cap} if two pipes each take one packet "
                f"per clock cycle, and {without} with no such limit."
            )
            more = f" With no limit, and {_other_choices(result)}, it gives {other}."
            return why if capped is NOMINAL else why + more
    return ""


def _found(result: _Result, decided: str) -> dict[str, Any]:
    """Fill the columns that say what was found, by which build, and on what assumptions."""
    claim, source, trail = result.claim, result.facts.source, result.facts.trail
    assumes = claim.assumes or _ASSUMED.get(source.removesuffix(STALE), "")
    if decided == CONSISTENT and not all(map(result.holds_in, WITH_OTHER_CHOICES)):
        assumes += f" The claim would fail {_other_choices(result)}."
    values = [result.span.low[0], result.span.high[0], *result.others.values()]
    ends = [_shown(claim, float(end)) for end in (min(values), max(values))]
    has_range = ends[0] != ends[1] and claim.rule is not YES and not trail.missing
    # A value that is only another number of the paper is not ours.
    quoted = source == "published" and claim.sources[0] == "measured"
    unanswered = claim.rule is YES and (trail.untested or result.undecided)
    return {
        "ours": None if quoted or unanswered else _shown(claim, result.span.value),
        "low": ends[0] if has_range else None,
        "high": ends[1] if has_range else None,
        "source": source,
        "program": next(iter(_programs(trail)), ""),
        "assumes": "" if source == "measured" else assumes,
    }


def _other_choices(result: _Result) -> str:
    """Name the choices that move the model's results for these builds."""
    builds_used = (SHIPPED[name] for name in _programs(result.facts.trail) if name in SHIPPED)
    names = (one.name for build in builds_used for one in choices_of(build) if one.change)
    listed = "; ".join(dict.fromkeys(names))
    return f"with other plausible values of what the paper does not state ({listed})"


def _on_the_rows(result: _Result) -> Iterator[str]:
    """Say what a reader should know of the builds and the trials that the result rests on."""
    source, trail = result.facts.source, result.facts.trail
    subject, *others = _programs(trail) or [""]
    if others:
        yield f"It also uses the results of {', '.join(others)}."
    if source != "measured" and builds.is_hardened(subject):
        yield f"{builds.as_published(subject)} has no such rows, so the hardened build stands in."
    if source.endswith(STALE):
        yield "The P4 has changed since this result was recorded."
    if source == "measured" and any(row.get("bars") == "" for row in trail.rows):
        several = " at some or all of its points" if trail.rows[1:] else ""
        yield f"It rests on a single trial{several}."


def _on_the_setups(results: list[_Result]) -> str:
    if len(results) == 1:
        return ""
    names = (one.facts.trail.setups[one.facts.nth_setup] or "the unnamed one" for one in results)
    each = (f"{name}: {_decide(one)[0]}" for name, one in zip(names, results, strict=True))
    return f"It must hold in each of {len(results)} setups ({'; '.join(each)})."


def _programs(trail: Trail) -> list[str]:
    """List the builds in the order of their first use. RDMA rows may name none."""
    names = dict.fromkeys(row["program"] for row in trail.rows)
    return [name for name in names if name != "encrypted"]


def _from_strongest_source(
    claim: Claim, evidence: Evidence, published: float, left_out: list[str]
) -> list[_Result]:
    """Return the result in each setup, from the first of the claim's sources that has any."""
    reasons: list[Skipped] = []
    for source in claim.sources:
        # A researcher may have measured one build at some sizes, and the other at the rest.
        for only_hardened in (False, True) if source == "measured" else (False,):
            results, nth, setups = [], 0, 1
            while nth < setups:  # A claim's first look-up shows how many setups there are.
                trail = Trail(left_out=left_out)
                facts = Facts(evidence, source, nth, only_hardened=only_hardened, trail=trail)
                try:
                    results.append(_result(claim, published, facts))
                except Skipped as missing:
                    reasons.append(missing)
                nth, setups = nth + 1, len(facts.trail.setups)
            if results:
                return results
    raise reasons[0]


def _result(claim: Claim, published: float, facts: Facts) -> _Result:
    span, scenarios = _span(claim, facts), []
    if facts.source == "modelled":
        uncapped = (replace(scenario, pipes_limit=False) for scenario in WITH_OTHER_CHOICES)
        scenarios = [UNCAPPED, *WITH_OTHER_CHOICES, *uncapped]
    others = {s: _span(claim, replace(facts, scenario=s, trail=Trail())).value for s in scenarios}
    return _Result(claim, published, span, facts, others)


def _span(claim: Claim, facts: Facts) -> Span:
    try:
        with np.errstate(all="ignore"):
            return Span.of(claim.find(facts))
    except ZeroDivisionError:
        raise Skipped("no ratio to a result of zero") from None


def _gap(result: _Result) -> str:
    """Say how far off a rate or a time is. Other gaps are plain from the two values."""
    if not result.published or not result.claim.rule.tolerance.endswith("%"):
        return ""
    gap = 100 * (result.span.value / result.published - 1)
    return f"The result is {abs(gap):.1f}% {'above' if gap > 0 else 'below'} the published value."


def _shown(claim: Claim, value: float) -> float | str | None:
    if claim.rule is YES:
        return "yes" if value else "no"
    if math.isinf(value):
        return None
    return value if value == round(value) else float(f"{value:.5g}")


def _words(result: _Result, scenario: Scenario) -> str:
    claim, value = result.claim, result.value_in(scenario)
    if claim.rule is YES:
        return f"“{_shown(claim, value)}”"
    unit = str(result.facts.evidence.numbers.at[claim.number or claim.id, "unit"])
    return f"{value:.3g}{'' if unit == '%' else ' '}{unit}"

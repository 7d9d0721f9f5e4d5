"""Say which build and which chip a row is of.

A paper's design has two builds. The as-published one holds what its text describes and nothing
else. The hardened one adds a policy, UDP, a link header, key epochs and counters of drops.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import pandas as pd

from netsm4.files import DATA
from netsm4.programs import SHIPPED
from netsm4.programs.as_published import SUFFIX
from netsm4.records.formats import OWN
from netsm4.records.reading import read_file
from netsm4.targets import TARGETS, TOFINO1, tofino_in

_ONLY_A_TOFINO = re.compile(r"(?:intel|barefoot)?\W*(?:tofino|tf)[\W_]*\d?", re.IGNORECASE)


def as_published(design: str) -> str:
    """Return the name of a design's as-published build."""
    return design_of(design) + SUFFIX


def design_of(program: str) -> str:
    """Return the name of a build's design, which is also that of the hardened build."""
    return program.removesuffix(SUFFIX)


def is_as_published(program: str) -> bool:
    return program.endswith(SUFFIX)


def is_hardened(program: str) -> bool:
    """Say whether a program is a paper's design with our additions, and not a design of our own."""
    return program + SUFFIX in SHIPPED


def both(*designs: str) -> tuple[str, ...]:
    """Return the names of both builds of each design."""
    return (*map(as_published, designs), *designs)


def other_chip(row: Mapping[Any, Any]) -> str:
    """Name the row's chip as the report prints it, or nothing for the papers' Tofino 1."""
    chip = row.get("chip")
    name = chip if isinstance(chip, str) and chip else row.get("target")
    if not isinstance(name, str):
        return ""
    target = TARGETS.get(tofino_in(name) or "")
    return "" if target is TOFINO1 else target.label if target else name


def with_switch_models_apart(rows: pd.DataFrame) -> pd.DataFrame:
    """Where `chip` says more than which Tofino it is, keep the words in a column of their own."""
    fuller = [text for text in rows["chip"].unique() if not _ONLY_A_TOFINO.fullmatch(text)]
    models = rows["chip"].isin([text for text in fuller if tofino_in(text) in TARGETS])
    column = {f"{OWN}switch_model": rows["chip"].where(models, "")}
    return rows.assign(**column) if models.any() else rows


def with_one_chip_column(rows: pd.DataFrame) -> pd.DataFrame:
    """Spell `chip` as `other_chip` gives it, and make `target` match."""
    named = rows.reindex(columns=["chip", "target"], fill_value="").fillna("")
    kinds = named.groupby(["chip", "target"], sort=False).ngroup()
    chips = [other_chip(row) for row in named.drop_duplicates().to_dict("records")]
    chip = kinds.map(dict(enumerate(chips))).astype(str)
    names = {target.label: name for name, target in TARGETS.items()}
    return rows.assign(chip=chip, target=chip.map(names).fillna(TOFINO1.name).astype(str))


def unfit_marked(points: pd.DataFrame, resources: pd.DataFrame) -> pd.DataFrame:
    """Say in `setup` where the model or the software switch ran a build that the compiler refuses.

    The package's own records answer for the builds that `resources` lacks.
    """
    simulated = points["source"].isin(["modelled", "emulated"])
    if not simulated.any():
        return points
    fits = _shipped_fits() | _fits(resources)
    unfit = [not fits.get(build, True) for build in zip(points["program"], points["target"])]  # noqa: B905
    return marked_in_setup(
        points, simulated & pd.Series(unfit, points.index), "does not fit the chip"
    )


def marked_in_setup(points: pd.DataFrame, where: pd.Series, words: str | pd.Series) -> pd.DataFrame:
    """Add the words to the `setup` of those points."""
    longer = (points["setup"] + ", " + words).str.removeprefix(", ")
    return points.assign(setup=points["setup"].mask(where, longer))


def _fits(resources: pd.DataFrame) -> dict[Any, bool]:
    return with_one_chip_column(resources).groupby(["program", "target"])["fits"].any().to_dict()


@cache
def _shipped_fits() -> dict[Any, bool]:
    return _fits(read_file(DATA / "compiler" / "resources.csv")[1])

"""Say which build and which chip a row is of.

A paper's design has two builds. The as-published one holds what its text describes and nothing
else. The hardened one adds a policy, UDP, a link header, key epochs and counters of drops.
"""

import re

import pandas as pd

from netsm4.programs import SHIPPED
from netsm4.programs.as_published import SUFFIX
from netsm4.records.formats import OWN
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


def with_chips_named(rows: pd.DataFrame) -> pd.DataFrame:
    """Spell `chip` as the report prints it, which is nothing for Tofino 1. Make `target` match.

    Words that say more than which Tofino it is are kept in a column of their own.
    """
    if "chip" not in rows:
        return rows
    said = rows["chip"].where(rows["chip"] != "", rows["target"])
    targets = {
        text: TARGETS[name] for text in said.unique() if (name := tofino_in(text)) in TARGETS
    }
    models = said.isin([text for text in targets if not _ONLY_A_TOFINO.fullmatch(text)])
    labels = {text: "" if target is TOFINO1 else target.label for text, target in targets.items()}
    names = {text: targets.get(text, TOFINO1).name for text in said.unique()}
    model = {f"{OWN}switch_model": said.where(models, "")} if models.any() else {}
    return rows.assign(chip=said.replace(labels), target=said.map(names).astype(str), **model)


def marked_in_setup(points: pd.DataFrame, where: pd.Series, words: str | pd.Series) -> pd.DataFrame:
    """Add the words to the `setup` of those points."""
    longer = (points["setup"] + ", " + words).str.removeprefix(", ")
    return points.assign(setup=points["setup"].mask(where, longer))

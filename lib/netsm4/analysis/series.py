"""Name, order and pick the series that a figure or a table shows.

A system is what a reader calls one design. The paper's values for NET-SM4(4,2) and our
as-published build of it are one system, which has two sources. The hardened build is another.
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from netsm4.analysis import builds
from netsm4.analysis.spellings import known_name
from netsm4.analysis.style import KNOWN, look
from netsm4.errors import Netsm4Error

Labels = Mapping[str, str] | Sequence[str]

# These conditions are not part of a point's `setup`, so a legend has to name them itself.
PLACES = {
    "payload_bytes": "{:,g} B",
    "bytes": "{:,.0f} B",
    "link_gbps": "{:g} Gbps link",
    "loop_ports": "{:g} loop ports",
}


def in_order(points: pd.DataFrame, *then: str) -> pd.DataFrame:
    """Sort the points by design, then as measured, the paper's and ours, then by these columns."""
    designs = points["program"].map(builds.design_of)
    keys = {
        "rank": designs.map({name: rank for rank, name in enumerate(KNOWN)}),
        "design": designs,
        "whose": points["source"].map({"measured": 0, "published": 1}),
        "hardened": points["program"] == designs,
        **{name: points[name] for name in ("source", "setup", *then) if name in points},
    }
    order = pd.DataFrame(keys).reset_index(drop=True).sort_values(list(keys), kind="stable")
    return points.iloc[order.index].reset_index(drop=True)


def systems(points: pd.DataFrame) -> pd.Series:
    """Return the label of each point's system.

    A measurement may be of anyone's build, so it is called hardened only beside the other build.
    """
    rows = list(zip(points["program"], points["source"], strict=True))
    labels = dict.fromkeys(rows, "")
    for name, source in labels:
        hardened = builds.is_hardened(name) and source != "published"
        hardened &= source != "measured" or (builds.as_published(name), source) in labels
        label = look(builds.design_of(name) if name in KNOWN else name).label
        labels[name, source] = label + " hardened" * hardened
    return pd.Series([labels[row] for row in rows], points.index, dtype=str)


def source_label(source: str, program: str = "") -> str:
    """Say in a reader's words where a number of this program comes from."""
    if source == "published":
        return "Paper"
    if builds.is_as_published(program) and "measured" not in source:
        return f"Our reproduction ({source})"
    return source.capitalize()


def of_system(points: pd.DataFrame, wanted: str) -> pd.Series:
    """Mark the points of the `system` that is named by its label or by its program."""
    own = points[points["source"] != "published"]
    name = known_name(wanted)
    for found in (
        points["system"][points["system"] == wanted],
        own["system"][own["program"] == name],
        points["system"][points["program"].map(builds.design_of) == builds.design_of(name)],
    ):
        if not found.empty:
            return points["system"].isin(found)
    known = ", ".join(points["system"].unique())
    raise Netsm4Error(f"there are no rows of {wanted!r} here; choose from {known}")


def chosen(
    points: pd.DataFrame,
    along: Sequence[str],
    programs: Sequence[str] | None = None,
    labels: Labels | None = None,
    published: bool = True,
) -> pd.DataFrame:
    """Pick and order the points, and give each the `name` of its series.

    `along` names the columns that may change along one series.
    """
    points = points.assign(system=points.get("system", systems(points)))
    if not published:
        points = points[points["source"] != "published"]
    if programs is not None:
        programs = [programs] if isinstance(programs, str) else list(dict.fromkeys(programs))
        points = pd.concat([points[:0], *(points[of_system(points, one)] for one in programs)])
        points = points[~points.index.duplicated()]
    if points.empty:
        raise Netsm4Error("no rows are left to show; name a program, or give published=True")
    details = _details(points, along)
    names = (points["system"] + details).astype(str)
    given = names.copy()
    for wanted, text in _by_program(labels, programs or list(points["system"].unique())).items():
        if (names == wanted).any() and not (points["system"] == wanted).any():
            given[names == wanted] = text
            continue
        rows = of_system(points, wanted)
        several = details[rows & (points["source"] != "published")].nunique() > 1
        given[rows] = text + details[rows] if several else text
    return points.assign(name=given, details=details, labelled=given != names)


def _details(points: pd.DataFrame, along: Sequence[str]) -> pd.Series:
    """Return the words that follow a system's label: its setup, and each place that varies."""
    parts = [points.get("setup", pd.Series("", points.index)).fillna("")]
    for name, wording in PLACES.items():
        if name in points and name not in along and points[name].nunique() > 1:
            words = points[name].map(wording.format, na_action="ignore").fillna("")
            parts.append(words.replace("1 loop ports", "1 loop port"))
    texts = ["".join(f", {word}" for word in row if word) for row in zip(*parts, strict=True)]
    return pd.Series(texts, points.index, dtype=str)


def _by_program(labels: Labels | None, programs: Sequence[str]) -> Mapping[str, str]:
    if labels is None or isinstance(labels, Mapping):
        return labels or {}
    texts = [labels] if isinstance(labels, str) else labels
    if len(texts) != len(programs):
        raise Netsm4Error(f"labels needs one text for each of {', '.join(programs)}")
    return dict(zip(programs, texts, strict=True))

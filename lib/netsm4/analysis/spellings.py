"""Recognise a program by its name or by its label, in any letter case and punctuation."""

import re
import unicodedata
from difflib import get_close_matches

import pandas as pd

from netsm4.analysis.builds import design_of
from netsm4.analysis.style import look
from netsm4.programs import named_programs
from netsm4.programs.builds import cipher_name
from netsm4.programs.timed import untimed_name

_MOST_HINTS = 20
# NET-SM4's paper uses these names, with no parameters, for the systems that it compares.
_AS_IN_THE_PAPER = {"NET-SM4": "sm4-4x2", "P4-AES": "aes-256"}
# The x between digits goes too, so that 4x2 is (4,2). A plus or a star makes another name.
_PUNCTUATION = re.compile(r"(?<=\d) ?[x×] ?(?=\d)|[\s_(),.:;/\[\]‐-―-]")


def known_name(text: str) -> str:
    """Return our name for the program that the text names, or else the text itself."""
    return text if text in named_programs() else _spellings().get(_plain(text), text)


def with_known_names(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Give each program that we know our name for it, and return a hint for each near miss."""
    if "program" not in rows:
        return rows, []
    programs, known = named_programs(), _spellings()
    names: dict[str, str] = {}
    first_spellings: dict[str, str] = {}  # of the user's own programs, whatever their letter case
    hints: list[str] = []
    for row in rows.drop_duplicates("program").to_dict("records"):
        given = row["program"]
        untimed = _plain(untimed_name(given.lower()))
        # A trial on hardware runs the timed build, whose rates are those of the program itself.
        plain = untimed if "trial" in row else _plain(given)
        own = first_spellings.setdefault(given.casefold(), given)
        names[given] = given if given in programs else known.get(plain, own)
        is_ours = untimed in known or cipher_name(given) in programs
        if is_ours or row.get("source") == "published" or len(hints) == _MOST_HINTS:
            continue
        if close := get_close_matches(plain[:40], known, n=1, cutoff=0.74):
            hints.append(
                f"{row['file']}:{row['line']}: {given[:40]!r} is not a program that we know, so it "
                f"is drawn but tests no claim; did you mean {known[close[0]]}?"
            )
    return rows.assign(program=rows["program"].map(names).astype(str)), hints


def _spellings() -> dict[str, str]:
    names = list(named_programs())
    known = {_plain(text): name for text, name in _AS_IN_THE_PAPER.items()}
    known |= {_plain(name): name for name in names}
    for name in names:
        build = name.removeprefix(design_of(name)) or " hardened"
        for label in (look(name).label, look(design_of(name)).label + build):
            known.setdefault(_plain(label), name)
    return known


def _plain(text: str) -> str:
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKC", text).casefold())

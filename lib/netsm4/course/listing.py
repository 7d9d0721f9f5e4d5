"""Find, show and edit one declaration of a P4 text."""

import re
import textwrap

from IPython.display import Markdown

from netsm4.errors import Netsm4Error


def declaration(source: str, opening: str) -> str:
    """Cut out the first declaration that starts with `opening`, and the comment above it."""
    found = re.search(rf"^(?: *//.*\n)* *{re.escape(opening)}\b", source, re.MULTILINE)
    depth = 0
    if found:
        for brace in re.finditer(r"//.*|[{}]", source[found.end() :]):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if brace[0] == "}" and not depth:
                return textwrap.dedent(source[found.start() : found.end() + brace.end()])
    raise Netsm4Error(f"the P4 declares no `{opening}`; give a kind and a name, as in `table t0`")


def show_p4(source: str, *openings: str) -> Markdown:
    """Show those declarations in a notebook, coloured as Java, whose syntax is close to P4's."""
    text = "\n\n".join(declaration(source, opening) for opening in openings)
    return Markdown(f"```java\n{text}\n```")


def edit(source: str, old: str, new: str) -> str:
    """Replace `old` with `new` in a P4 text, where `old` must occur exactly once."""
    if (count := source.count(old)) != 1:
        fix = "quote more of it" if count else "copy it from the listing"
        raise Netsm4Error(f"{old!r} occurs {count} times in the P4, not once; {fix}")
    return source.replace(old, new)

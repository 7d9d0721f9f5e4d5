"""Cut P4 text into tokens, settling what the grammar alone cannot."""

import re
from collections.abc import Iterator, Mapping

from lark import Token, Tree

Node = Tree | Token


class P4Fault(Exception):
    """A fault at a line of the preprocessed text. `Source.explain` adds the file."""

    def __init__(self, where: Node | int, message: str) -> None:
        super().__init__(message)
        self.line = where if isinstance(where, int) else line_of(where)


class Annotated(Token):
    """The first name after one or more annotations, or the last before them and a `;`."""

    annotations: dict[str, str]


def tokens_of(node: Node) -> Iterator[Token]:
    if isinstance(node, Token):
        yield node
    else:
        for child in node.children:
            if child is not None:
                yield from tokens_of(child)


def line_of(node: Node) -> int:
    return next((token.line or 0 for token in tokens_of(node)), 0)


def annotations_of(*nodes: Node) -> dict[str, str]:
    marked = (token for node in nodes for token in tokens_of(node) if isinstance(token, Annotated))
    return {name: text for token in marked for name, text in token.annotations.items()}


def unsupported(where: Node | int, what: str) -> P4Fault:
    return P4Fault(where, f"the software switch does not implement {what}")


COMMENT_OR_STRING = r'//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|/\*.*'
_WORD = re.compile(
    COMMENT_OR_STRING + r"|\n|\w+|&&&|\|[-+]\|=?|<<=?|>>=?|\+\+|&&|\|\||\.\.|[-+*/%&|^<>=!]=|\S",
    re.DOTALL | re.ASCII,
)
_KINDS = {
    word: kind
    for kind, words in {
        "OPERATOR": "* / % ++ << >> < > <= >= == != & | ^ && || |+| |-| &&& ..",
        "UPDATE": "+= -= *= /= %= &= |= ^= <<= >>= |+|= |-|=",
        "SIGN": "+ -",
        "PREFIX": "! ~",
        "DIRECTION": "in out inout",
        "ANY": "_ default",
        "BIT": "bit",
        "VARBIT": "varbit",
        "INT": "int",
        "ERROR": "error",
        "TYPE": "bool void",
    }.items()
    for word in words.split()
}
_TABLE_PARTS = {"key": "_KEY", "actions": "_ACTIONS", "entries": "_ENTRIES"}
_SIZED = ("bit", "int", "varbit")
_REFUSED = {"extern", "package", "header_union", "match_kind", "for"}
_TYPE_DECLARATION = re.compile(
    r"\b(?:header|struct|enum)\b[^{};]{0,200}?(\w+)\s*\{|\btypedef\b[^{};]{0,200}?(\w+)\s*;"
)


def _words(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for word in _WORD.findall(text):
        if word == "\n" or word.startswith(("//", "/*")):
            if word.startswith("/*") and not word.endswith("*/"):
                raise P4Fault(line, "this comment never ends; close it with */")
            line += word.count("\n")
        else:
            yield word, line


def _unannotated(text: str) -> tuple[list[tuple[str, int]], dict[int, dict[str, str]]]:
    """Return the words outside annotations, and the annotations by the word that follows them."""
    words: list[tuple[str, int]] = []
    notes: dict[int, dict[str, str]] = {}
    stream, end = _words(text), ("", 0)
    word, line = next(stream, end)
    while word:
        if word != "@":
            words.append((word, line))
            word, line = next(stream, end)
            continue
        name, start = next(stream, end)[0], line
        word, line = next(stream, end)
        inside: list[str] = []
        depth = 0
        while name == "pragma" and line == start:
            word, line = next(stream, end)
        while depth or (word in ("(", "[") and not inside):
            if not word:
                raise P4Fault(start, f"the annotation @{name} never ends; close its bracket")
            depth += (word in ("(", "[")) - (word in (")", "]"))
            inside.append(word)
            word, line = next(stream, end)
        own, text = (
            notes.setdefault(len(words) - (word == ";"), {}),
            "".join(inside[1:-1]).strip('"'),
        )
        own[name] = f"{own[name]}\n{text}" if name in own else text  # a line for each repeat
    return words, notes


def tokenize(text: str, literals: Mapping[str, str]) -> Iterator[Token]:
    """Yield the text's tokens. `literals` has the grammar's name for each keyword and mark."""
    kinds = {**literals, **_KINDS}
    words, notes = _unannotated(text)
    spelled = [word for word, _ in words] + ["", "", ""]
    types = {a or b for a, b in _TYPE_DECLARATION.findall(" ".join(spelled))}

    def is_name(word: str) -> bool:
        return word.isidentifier() and word not in kinds

    def is_type(word: str) -> bool:
        return word in types or word.endswith("_t")  # the latter are TNA's own

    angles: list[str] = []  # the word before each `<` that is still open
    braces, table_braces = 0, -1
    pending: dict[str, str] = {}
    for at, (word, line) in enumerate(words):
        before, after, later = spelled[at - 1], spelled[at + 1], spelled[at + 2]
        kind = kinds.get(word)
        if word in ("{", "}"):
            braces += 1 if word == "{" else -1
            table_braces = table_braces if braces >= table_braces else -1
        elif word == "table":
            table_braces = braces + 1
        elif word == "<" and (
            before in _SIZED
            or after in ("bit", "int", "bool", "_", "tuple")
            or (is_name(after) and later in (",", ">") and is_type(after))
            or (is_name(after) and later == ">" and spelled[at + 3] == "(")
        ):
            kind = "_OPEN"
            angles.append(before)
        elif word in (">", ">>") and len(angles) >= len(word):
            for _ in word:
                angles.pop()
                yield Token("_CLOSE", ">", line=line)
            continue
        elif word == "_" and angles:
            kind = "TYPE"
        elif kind is None and word[0].isdigit():
            kind = "NUMBER"
        elif kind is None and word.isidentifier():
            if word in _REFUSED or (word == "tuple" and after == "<"):
                raise unsupported(line, f"`{word}`")
            if before == ".":
                kind = "NAME"
            elif word == "state" and later == "{":
                kind = "_STATE"
            elif word == "apply" and after == "{":
                kind = "_APPLY"
            elif word in _TABLE_PARTS and braces == table_braces and after == "=":
                kind = _TABLE_PARTS[word]
            elif word == "type" and not braces and before in ("", ";", "}"):
                raise unsupported(line, "`type`; use typedef")
            elif (
                (angles and angles[-1] not in _SIZED)
                or (is_name(after) and (words[at + 1][1] == line or is_type(word)))
                or (word in types and after == "[")
                or (is_type(word) and (before, after) == ("(", ")") and _is_cast(spelled, at))
            ):
                kind = "TYPE"
            else:
                kind = "NAME"
        elif kind is None:
            raise P4Fault(line, f"syntax error: {word[:20]!r} has no meaning here")
        pending = pending | notes[at] if at in notes else pending
        if pending and kind in ("NAME", "TYPE"):
            token = Annotated(kind, word, line=line)
            token.annotations, pending = pending, {}
            yield token
        else:
            pending = {} if word in ("{", ";") else pending
            yield Token(kind or "", word, line=line)


def _is_cast(spelled: list[str], at: int) -> bool:
    """Say whether the `(name)` around `at` is neither a call's argument nor a condition."""
    opener = spelled[at - 2]
    return opener == "return" or not opener.isidentifier()

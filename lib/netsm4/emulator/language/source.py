"""Preprocess and parse a P4 text, and remember which file and line each part came from."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path
from typing import Any, NoReturn

from lark import Lark, Token, Transformer, Tree, UnexpectedToken
from lark.lexer import Lexer

from netsm4.emulator.language.tokens import COMMENT_OR_STRING, P4Fault, tokenize, unsupported
from netsm4.errors import Netsm4Error

MAX_CHARACTERS = 4_000_000
MAX_EXPANDED = 100_000  # tokens that come from macros

_QUOTED_CHARACTERS = 100  # of a faulty line

_BUILT_IN = ("core.p4", "tna.p4", "t2na.p4")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]((?:core|t2?na)\.p4)[>"]', re.MULTILINE)
_DIRECTIVE = re.compile(r"#.*")
_MACRO = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_P4_14 = re.compile(r"\bheader_type\s+\w+\s*\{|\btofino/intrinsic_metadata\.p4")
_PRECEDENCE = {
    operator: level
    for level, operators in enumerate(
        [
            "&&& ..",
            "||",
            "&&",
            "== !=",
            "< > <= >=",
            "|",
            "^",
            "&",
            "<< >>",
            "++ + - |+| |-|",
            "* / %",
        ]
    )
    for operator in operators.split()
}


@dataclass(frozen=True)
class Source:
    """A preprocessed text. `origins` has the file and line of each line, if any has moved."""

    text: str
    filename: str
    origins: tuple[tuple[str, int], ...] = ()
    needs_tofino2: bool = False  # it includes t2na.p4

    def origin(self, line: int) -> tuple[str, int]:
        return self.origins[line - 1] if 0 < line <= len(self.origins) else (self.filename, line)

    def explain(self, fault: P4Fault) -> Netsm4Error:
        file, line = self.origin(fault.line)
        if not line:
            return Netsm4Error(f"{file}: {fault}")
        code = " ".join("".join(self.text.split("\n")[fault.line - 1 : fault.line]).split())
        code = code[:_QUOTED_CHARACTERS] + "..." * (len(code) > _QUOTED_CHARACTERS)
        return Netsm4Error(f"{file}:{line}: {fault}" + f" | {code}" * bool(code))


def preprocess(
    text: str, filename: str, generation: int, folders: Sequence[Path], macros: Mapping[str, str]
) -> Source:
    """Expand macros and includes. Includes are looked for beside `filename`, then in `folders`."""
    defined = tuple({"__TARGET_TOFINO__": str(generation), **macros}.items())
    for name, value in defined:
        if not _MACRO.fullmatch(name) or "\n" in value:
            raise Netsm4Error(f"cannot define {name!r}; write NAME or NAME=VALUE, on one line")
    reads_files = "include" in "".join(_DIRECTIVE.findall(_INCLUDE.sub("", text)))
    expand = _preprocessed.__wrapped__ if reads_files else _preprocessed
    return expand(text, filename, tuple(folders), defined)


@lru_cache(maxsize=32)
def _preprocessed(
    text: str, filename: str, folders: Sequence[Path], defined: Sequence[tuple[str, str]]
) -> Source:
    if len(text) > MAX_CHARACTERS:
        raise Netsm4Error(f"{filename}: a program may have at most {MAX_CHARACTERS:,} characters")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    code = re.sub(COMMENT_OR_STRING, _without_comment, text, flags=re.DOTALL)
    if _P4_14.search(code):
        raise Netsm4Error(f"{filename} is P4-14, and the software switch runs only P4-16")
    rest = re.sub(COMMENT_OR_STRING, "", _INCLUDE.sub("", code), flags=re.DOTALL)
    if "#" not in rest and not any(name in rest for name, _ in defined):
        needs_tofino2 = "t2na.p4" in _INCLUDE.findall(code)
        return Source(_INCLUDE.sub("", text), filename, needs_tofino2=needs_tofino2)
    expanded, included = _expand(text, filename, folders, defined)
    lines, origins = [], []
    file, number = filename, 1
    for line in expanded.split("\n"):
        if marker := re.fullmatch(r'#line (\d+)(?: "(.*)")?', line.strip()):
            number, file = int(marker[1]), _shown(marker[2] or file, filename)
        else:
            lines.append("" if line.lstrip().startswith("#") else line)
            origins.append((file, number))
            number += 1
    return Source("\n".join(lines), filename, tuple(origins), "t2na.p4" in included)


def _without_comment(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith('"') else " "


def _shown(file: str, filename: str) -> str:
    """Return the program's own path as the user wrote it, which the preprocessor rewrites."""
    return filename if Path(file).resolve() == Path(filename).resolve() else file


def _expand(
    text: str, filename: str, folders: Sequence[Path], defined: Sequence[tuple[str, str]]
) -> tuple[str, set[str]]:
    """Return the expanded text, and the names of the built-in files that it includes."""
    import pcpp  # slow, and generated programs do without it

    included: set[str] = set()

    class Preprocessor(pcpp.Preprocessor):
        expanded = depth = 0

        def on_error(self, file: str, line: int, message: str) -> None:
            raise Netsm4Error(f"{_shown(file, filename)}:{line}: {message}")

        def on_include_not_found(self, bad: bool, system: bool, folder: str, name: str) -> None:
            self.on_error(
                self.lastdirective.source,
                self.lastdirective.lineno,
                f"cannot include {name}: only {', '.join(_BUILT_IN)} are built in; "
                "put it beside the program, or give its folder with -I",
            )

        def on_file_open(self, system: bool, path: str) -> io.StringIO:
            if Path(path).name in _BUILT_IN:
                included.add(Path(path).name)
                return io.StringIO()
            if not Path(path).is_file():
                raise FileNotFoundError(path)
            return io.StringIO(Path(path).read_text(encoding="utf-8-sig", errors="replace"))

        def on_directive_unknown(self, directive: Any, words: list[Any], *_: object) -> bool:
            if directive.value not in ("pragma", "warning"):
                said = "".join(word.value for word in words).strip()
                self.on_error(directive.source, directive.lineno, f"#{directive.value} {said}")
            return True

        def expand_macros(self, tokens: list[Any], *others: Any, **named: Any) -> list[Any]:
            self.expanded += len(tokens) if self.depth else 0
            if self.expanded > MAX_EXPANDED:
                raise Netsm4Error(
                    f"{filename}: macros may expand to at most {MAX_EXPANDED:,} tokens"
                )
            self.depth += 1
            expanded = super().expand_macros(tokens, *others, **named)
            self.depth -= 1
            return expanded

    preprocessor, output = Preprocessor(), io.StringIO()
    preprocessor.rewrite_paths = []
    for name, value in defined:
        preprocessor.define(f"{name} {value}")
    for folder in (Path(filename).parent, *folders):
        preprocessor.add_path(str(folder))
    preprocessor.parse(text, filename)
    preprocessor.write(output)
    return output.getvalue(), included


class _Lexer(Lexer):
    def __init__(self, configuration: Any) -> None:
        self.literals = {each.pattern.value: each.name for each in configuration.terminals}

    def lex(self, text: str) -> Iterator[Token]:  # type: ignore[override]
        return tokenize(text, self.literals)


class _Shape(Transformer):
    """The grammar has a few rules only so that they are refused by name, and not as bad syntax."""

    def default_value(self, parts: Any) -> NoReturn:
        raise unsupported(parts[2], "a default value of a parameter")

    def initial_entries(self, parts: Any) -> NoReturn:
        raise unsupported(Tree("entries", parts), "`entries` without `const`")

    def typed_list(self, parts: Any) -> NoReturn:
        raise unsupported(parts[0], "a cast of a list; leave the cast out")

    def chain(self, parts: Any) -> Tree:
        operands = [parts[0]]
        operators: list[Any] = []

        def reduce(level: int) -> None:
            while operators and _PRECEDENCE[operators[-1]] >= level:
                operands[-2:] = [Tree("binary", [operands[-2], operators.pop(), operands[-1]])]

        for operator, operand in zip(parts[1::2], parts[2::2], strict=True):
            reduce(_PRECEDENCE[operator])
            operators.append(operator)
            operands.append(operand)
        reduce(0)
        return operands[0]


def _shipped(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


@cache
def _parser() -> Lark:
    return Lark(_shipped("p4.lark"), parser="lalr", lexer=_Lexer, transformer=_Shape())


def parse(text: str) -> Tree:
    try:
        return _parser().parse(text)
    except UnexpectedToken as error:
        found = "the end of the file" if error.token.type == "$END" else f"`{error.token}`"
        marks = {"SEMICOLON": ";", "RPAR": ")", "RSQB": "]", "RBRACE": "}", "LBRACE": "{"}
        accepted = error.accepts or ()
        missing = [mark for name, mark in marks.items() if name in accepted]
        mend = f"; is a `{missing[0]}` missing before it?" if missing else ""
        raise P4Fault(error.token.line or 0, f"syntax error at {found}{mend}") from None


@cache
def architecture(generation: int) -> Tree:
    return parse(_shipped("tna.p4") + _shipped(f"tofino{generation}.p4"))

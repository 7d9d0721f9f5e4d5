"""Preprocess and parse a P4 text, and remember which file and line each part came from."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, Tree, UnexpectedToken
from lark.lexer import Lexer

from netsm4.emulator.language.tokens import COMMENT_OR_STRING, P4Fault, tokenize
from netsm4.errors import Netsm4Error

MAX_CHARACTERS = 4_000_000
MAX_EXPANDED = 100_000  # tokens that come from macros

_BUILT_IN = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"](?:core|tna)\.p4[>"]', re.MULTILINE)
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

    def origin(self, line: int) -> tuple[str, int]:
        return self.origins[line - 1] if 0 < line <= len(self.origins) else (self.filename, line)

    def explain(self, fault: P4Fault) -> Netsm4Error:
        file, line = self.origin(fault.line)
        return Netsm4Error(f"{file}:{line}: {fault}" if line else f"{file}: {fault}")


def preprocess(text: str, filename: str) -> Source:
    """Expand macros and includes. Includes are looked for beside `filename`."""
    if len(text) > MAX_CHARACTERS:
        raise Netsm4Error(f"{filename}: a program may have at most {MAX_CHARACTERS:,} characters")
    text = _BUILT_IN.sub("", text.removeprefix("\ufeff").replace("\r\n", "\n"))
    if "#" not in re.sub(COMMENT_OR_STRING, "", text, flags=re.DOTALL):
        return Source(text, filename)
    lines, origins = [], []
    file, number = filename, 1
    for line in _expand(text, filename).split("\n"):
        if marker := re.fullmatch(r'#line (\d+)(?: "(.*)")?', line.strip()):
            number, file = int(marker[1]), _shown(marker[2] or file, filename)
        else:
            lines.append("" if line.lstrip().startswith("#") else line)
            origins.append((file, number))
            number += 1
    return Source("\n".join(lines), filename, tuple(origins))


def _shown(file: str, filename: str) -> str:
    """The preprocessor rewrites paths; give the program's own as the user wrote it."""
    return filename if Path(file).resolve() == Path(filename).resolve() else file


def _expand(text: str, filename: str) -> str:
    import pcpp  # slow, and generated programs do without it

    class Preprocessor(pcpp.Preprocessor):
        expanded = depth = 0

        def on_error(self, file: str, line: int, message: str) -> None:
            raise Netsm4Error(f"{_shown(file, filename)}:{line}: {message}")

        def on_include_not_found(self, bad: bool, system: bool, folder: str, name: str) -> None:
            if name in ("core.p4", "tna.p4"):
                raise pcpp.OutputDirective(pcpp.Action.IgnoreAndRemove)
            self.on_error(
                self.lastdirective.source,
                self.lastdirective.lineno,
                f"cannot include {name}: only core.p4 and tna.p4 are built in, "
                "and other files must be beside the program",
            )

        def on_file_open(self, system: bool, path: str) -> io.StringIO:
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
    preprocessor.define("__TARGET_TOFINO__ 1")
    preprocessor.add_path(str(Path(filename).parent))
    preprocessor.parse(text, filename)
    preprocessor.write(output)
    return output.getvalue()


class _Lexer(Lexer):
    def __init__(self, configuration: Any) -> None:
        self.literals = {each.pattern.value: each.name for each in configuration.terminals}

    def lex(self, text: str) -> Iterator[Token]:  # type: ignore[override]
        return tokenize(text, self.literals)


class _Shape(Transformer):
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


@lru_cache(maxsize=8)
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
def architecture() -> Tree:
    return parse(_shipped("tna.p4"))

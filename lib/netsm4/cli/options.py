"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer


def _decimal_or_hex(text: str) -> int:
    try:
        return int(text, 16 if text.strip().lower().startswith("0x") else 10)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is no number; write it as 4660 or 0x1234") from None


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Force = Annotated[bool, typer.Option("--force", help="Replace a file of your own, too.")]
KeyHex = Annotated[
    str, typer.Option("--key", metavar="HEX", envvar="NETSM4_KEY", help="The key, in hex.")
]
Decrypt = Annotated[bool, typer.Option("--decrypt", help="Decrypt, as the far switch would.")]
TargetName = Annotated[
    str, typer.Option("--target", metavar="CHIP", help="The chip: tofino1 or tofino2.")
]
TestbedFile = Annotated[Path, typer.Argument(metavar="TESTBED", help="A testbed file (TOML).")]
KeyFile = Annotated[
    Path | None, typer.Option("--keys", help="A key file, in place of the testbed's own.")
]
IncludeFolders = Annotated[
    list[Path] | None,
    typer.Option("-I", "--include", metavar="DIR", help="A folder of included files; repeatable."),
]
Macros = Annotated[
    list[str] | None,
    typer.Option("-D", "--define", metavar="NAME[=VALUE]", help="A macro to define; repeatable."),
]
SourceTarget = Annotated[
    str | None,
    typer.Option(
        "--target", help="tofino1 or tofino2. It is tofino1 unless the P4 includes t2na.p4."
    ),
]
Spi = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        parser=_decimal_or_hex,
        help="ESP's security parameter index, as 4660 or 0x1234: 256 unless given.",
    ),
]

"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer


def _decimal_or_hex(text: str) -> int:
    try:
        return int(text, 16 if text.strip().lower().startswith("0x") else 10)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a number; write it as 4660 or 0x1234") from None


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Force = Annotated[
    bool, typer.Option("--force", help="Also replace a file that this command did not write.")
]
KeyHex = Annotated[
    str, typer.Option("--key", metavar="HEX", envvar="NETSM4_KEY", help="The key, in hex.")
]
Decrypt = Annotated[
    bool,
    typer.Option("--decrypt", help="Decrypt, as the switch at the other end of the link would."),
]
TargetName = Annotated[
    str, typer.Option("--target", metavar="CHIP", help="The chip: tofino1 or tofino2.")
]
TestbedFile = Annotated[
    Path, typer.Argument(metavar="TESTBED", help="The TOML file that describes your lab.")
]
KeyFile = Annotated[
    Path | None,
    typer.Option("--keys", help="Use this key file instead of the one that the testbed names."),
]
IncludeFolders = Annotated[
    list[Path] | None,
    typer.Option(
        "-I", "--include", metavar="DIR", help="Look for included files here. It can be repeated."
    ),
]
Macros = Annotated[
    list[str] | None,
    typer.Option(
        "-D",
        "--define",
        metavar="NAME[=VALUE]",
        help="Define a macro for the preprocessor. It can be repeated.",
    ),
]
SourceTarget = Annotated[
    str | None,
    typer.Option(
        "--target",
        help="The chip: tofino1 or tofino2. The default is tofino1, unless the P4 includes "
        "t2na.p4.",
    ),
]
Spi = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        parser=_decimal_or_hex,
        help="The number that names the key in ESP packets (the SPI), such as 4660 or "
        "0x1234. The default is 256.",
    ),
]

"""`netsm4 run`: send one message through the software switch."""

import json
from typing import Annotated

import typer

from netsm4.cli.options import AsJson, Decrypt, KeyHex, SourceTarget, Spi


def command(
    program: Annotated[str, typer.Argument(help="A program's name, or an edited .p4 file.")],
    key: KeyHex,
    data: Annotated[str, typer.Option("--hex", metavar="DATA", help="The message, in hex.")],
    decrypt: Decrypt = False,
    nonce: Annotated[
        str | None,
        typer.Option(
            metavar="HEX",
            help="Use this nonce or first counter block. To encrypt, give it only in tests.",
        ),
    ] = None,
    counter: Annotated[
        int, typer.Option(min=0, help="The number of the first block, for ChaCha with --nonce.")
    ] = 0,
    spi: Spi = None,
    trace: Annotated[
        bool, typer.Option("--trace", help="Show every pass. The output reveals the key.")
    ] = False,
    target: SourceTarget = None,
    as_json: AsJson = False,
) -> None:
    """Encrypt or decrypt one message in the software switch, and count its passes.

    Example: netsm4 run sm4-ctr --key 0123456789abcdeffedcba9876543210 --hex 48656c6c6f
    """
    from netsm4.programs.framings.esp import with_spi
    from netsm4.testbed.edited import program_and_source
    from netsm4.testbed.hexadecimal import parse_hex
    from netsm4.testbed.software import run_message
    from netsm4.testbed.traces import trace_json, trace_lines

    chosen, source = program_and_source(program, target)
    result = run_message(
        with_spi(chosen, spi),
        parse_hex(key, "--key"),
        parse_hex(data, "--hex"),
        decrypt=decrypt,
        nonce=None if nonce is None else parse_hex(nonce, "--nonce"),
        counter=counter,
        trace=trace,
        source=source,
        filename=None if source is None else program,
    )
    facts = {
        "program": chosen.name,
        "target": chosen.target.name,
        "output": result.output.hex(),
        **({"nonce": result.nonce.hex()} if result.nonce else {}),
        "passes": result.passes,
        "resubmits": result.resubmits,
        "loop_frame_bytes": result.loop_frame_bytes,
        "loop_bytes": result.loop_bytes,
        "source": "emulated",
    }
    if as_json:
        print(json.dumps(facts | ({"trace": trace_json(result.trace)} if trace else {})))
        return
    for line in trace_lines(result.trace):
        print(line)
    for name, value in facts.items():
        print(f"{name:17} {value}")

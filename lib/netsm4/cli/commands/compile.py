"""`netsm4 compile`: run the real compiler, and report the resources that a program uses."""

import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson, TargetName
from netsm4.errors import Netsm4Error
from netsm4.files import read_text


def command(
    program: Annotated[str, typer.Argument(help="A program's name, or a .p4 file.")],
    out: Annotated[Path, typer.Option(help="The folder for the build and its logs.")],
    keys: Annotated[
        int | None, typer.Option(min=1, help="Size the key tables for this many keys.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(help="Also record the results and logs in this folder.")
    ] = None,
    as_json: AsJson = False,
    target: TargetName = "tofino1",
) -> None:
    """Compile a program with the SDE's bf-p4c, and report how much of the chip it uses.

    Add -tor to an SM4 program's name to compile it in one pipe with our reference switch. Add
    -router to compile the example of `netsm4 generate --library`.

    Example: netsm4 compile sm4-4x2 --out build
    """
    from netsm4.control.driver import start_command
    from netsm4.programs.builds import get_build
    from netsm4.sde.compiler import compile_p4
    from netsm4.sde.logs import compile_log
    from netsm4.sde.recording import record_run
    from netsm4.sde.resources import read_resources
    from netsm4.sde.rows import compile_rows
    from netsm4.targets import get_target

    path, chip = Path(program).expanduser(), get_target(target)
    if path.suffix.lower() != ".p4":
        chosen = get_build(program, chip)
        chosen = replace(chosen, keys=keys or chosen.keys)
        name, source, includes, keys = chosen.name, chosen.p4(), None, chosen.keys
    elif keys:
        raise Netsm4Error(
            f"{path}: --keys is only for a named program; edit the table sizes in the file"
        )
    else:
        name, source, includes = path.stem, read_text(path), path.parent
    build = compile_p4(name, source, out, target=chip, includes=includes)
    log = compile_log(build, keys)
    resources, rows = read_resources(log), compile_rows(log)
    if record:
        record_run(record, log, rows)
    (row,) = rows["resources.csv"]
    if as_json:
        stages = [asdict(stage) for stage in resources.stages] if resources else []
        print(
            json.dumps(row | {"by_stage": stages, "conf": str(build.conf) if resources else None})
        )
    if resources is None:
        sys.stderr.write(build.log.read_text(encoding="utf-8", errors="replace"))
        raise Netsm4Error(f"{name} does not compile: {build.reason} (logs: {build.folder})")
    if not as_json:
        print(
            "{program}: SRAM {sram}%, TCAM {tcam}%, VLIW {vliw}%, PHV {phv}% of "
            "containers and {phv_bits}% of bits, hash units {hash_units}%, {stages} stages "
            "(source: {compiler})\n".format(**row)
        )
        print("stage  tables  srams  tcams  vliw  hash units")
        for stage in resources.stages:
            print("{:5}  {:6}  {:5}  {:5}  {:4}  {:10}".format(*asdict(stage).values()))
        print(f"\nLoad it with: {start_command(build.conf, build.target)}")

"""Run the Tofino compiler and assembler on one P4 text."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from netsm4.errors import Netsm4Error
from netsm4.files import write_text
from netsm4.outputs import check_free
from netsm4.programs.common.render import p4_digest
from netsm4.sde import canary
from netsm4.sde.install import find_tool
from netsm4.sde.locking import locked
from netsm4.targets import TOFINO1, Target

_STAMP = "netsm4.json"
_ERROR = re.compile(r"^.*?(?:\berror\b ?:|syntax error|Compiler Bug).*", re.MULTILINE)


@dataclass(frozen=True)
class Build:
    """What the compiler made of one program, in a folder of `out` named after it and its chip."""

    name: str
    out: Path
    compiler: str
    p4_sha256: str
    reason: str = ""  # the compiler's first error
    target: Target = TOFINO1

    @property
    def fits(self) -> bool:
        return not self.reason

    @property
    def folder(self) -> Path:
        return self.out / f"{self.name}.{self.target.compiler_target}"

    @property
    def outputs(self) -> Path:
        """Give the folder that holds bfrt.json, and each pipeline's binary and logs."""
        return self.folder / "compiled"

    @property
    def pipelines(self) -> list[Path]:
        """List the folder of each of the program's pipelines, in the order of its `Switch`."""
        manifest = json.loads((self.outputs / "manifest.json").read_text(encoding="utf-8"))
        return [self.outputs / pipe["pipe_name"] for pipe in manifest["programs"][0]["pipes"]]

    @property
    def log(self) -> Path:
        return self.folder / "compiler.log"

    @property
    def conf(self) -> Path:
        """Give the path of the file that tells the model and bf_switchd what to load."""
        return self.out / conf_name(self.name, self.target)


def conf_name(program: str, target: Target) -> str:
    return f"{program}.conf" if target == TOFINO1 else f"{program}.{target.name}.conf"


def compiler_version() -> str:
    said = subprocess.run(
        [find_tool("bf-p4c"), "--version"], capture_output=True, text=True, check=False
    )
    version = re.search(r"\d+\.\d+\.\d+\S*( \(SHA: \w+)?", said.stdout + said.stderr)
    if said.returncode or not version:
        last = (said.stdout + said.stderr).strip().rpartition("\n")[2]
        raise Netsm4Error(f"`bf-p4c --version` failed ({last}); check the SDE's installation")
    return f"bf-p4c {version[0]}{')' if version[1] else ''}"


def error_lines(log: str) -> list[str]:
    return [line.strip() for line in _ERROR.findall(log)]


def compile_p4(
    name: str, source: str, out: Path, *, target: Target = TOFINO1, includes: Path | None = None
) -> Build:
    """Compile, or reuse a build in `out` that the same compiler made from the same text.

    `includes` is a folder to search for included files; such a text is always compiled afresh.
    The first use of a compiler in `out` tries it on the canary, and refuses a faulty one.
    """
    if not re.fullmatch(r"\w[\w-]*", name, re.ASCII):
        raise Netsm4Error(
            f"the compiler cannot name a program {name!r}; use only letters, digits, _ and -"
        )
    build = Build(name, out.resolve(), compiler_version(), p4_digest(source), target=target)
    _check_compiler(build.compiler, build.out)
    with locked(build.folder):
        return _built(build, source, includes)


def _check_compiler(compiler: str, out: Path) -> None:
    source = canary.source()
    build = Build(canary.NAME, out, compiler, p4_digest(source))
    with locked(build.folder):
        build = _built(build, source, None)
        if not build.fits:
            raise Netsm4Error(
                f"{compiler} cannot compile a minimal program ({build.reason}); "
                f"check the SDE's installation, and read {build.log}"
            )
        assembly = build.pipelines[0] / f"{canary.NAME}.bfa"
        if lost := canary.lost_cases(assembly.read_text(encoding="utf-8")):
            (build.folder / _STAMP).unlink()  # A fixed compiler may give the same version.
            raise Netsm4Error(
                f"{compiler} miscompiles parsers: {assembly} does not test for "
                f"{', '.join(lost)}, so no build of it would work. docs/compiler.md has the fix"
            )


def _built(build: Build, source: str, includes: Path | None) -> Build:
    made = {"compiler": build.compiler, "target": build.target.name, "p4_sha256": build.p4_sha256}
    stamp, stamped = json.dumps(made) + "\n", build.folder / _STAMP
    finished = [] if includes else sorted(build.out.glob(f"*{build.folder.suffix}/{_STAMP}"))
    alike = [path.parent for path in finished if path.read_text(encoding="utf-8") == stamp]
    _check_conf(build)
    if build.folder not in alike:
        stamped.unlink(missing_ok=True)
        build.conf.unlink(missing_ok=True)
        if build.outputs.exists():
            shutil.rmtree(build.outputs)
        write_text(build.folder / f"{build.name}.p4", source)
        if alike:  # The three chacha-primitives, for example, differ only in their entries.
            shutil.copytree(alike[0] / build.outputs.name, build.outputs)
            shutil.copy(alike[0] / build.log.name, build.log)
        elif reason := _run(build, includes):
            return replace(build, reason=reason)
        write_text(stamped, stamp)
    _write_conf(build)
    return build


def _run(build: Build, includes: Path | None) -> str:
    """Run the compiler, and return its first error, or "" if there is none."""
    # bf-p4c joins its arguments into shell commands, so it is given no path but plain names.
    command = [str(find_tool("bf-p4c")), *build.target.compiler_flags, "--verbose", "1"]
    command += ["-o", build.outputs.name, f"{build.name}.p4"]
    environment = os.environ | ({"CPATH": str(includes.resolve())} if includes else {})
    if build.name == canary.NAME:
        print("Checking the compiler on a minimal parser.", file=sys.stderr)
    else:
        print(f"Compiling {build.name}; this takes minutes.", file=sys.stderr)
    with build.log.open("wb") as log:
        status = subprocess.call(command, cwd=build.folder, env=environment, stdout=log, stderr=log)
    if status == 0:
        return ""
    if errors := error_lines(build.log.read_text(encoding="utf-8", errors="replace")):
        return errors[0]
    raise Netsm4Error(f"bf-p4c ended with status {status} and named no error; read {build.log}")


def _check_conf(build: Build) -> None:
    """Refuse to replace a lab's own .conf. Ours is one that points into the build's folder."""
    if build.conf.exists():
        text = build.conf.read_text(encoding="utf-8", errors="replace")
        if f"{build.folder.name}/{build.outputs.name}" not in text:
            check_free(build.conf, "compile")


def _write_conf(build: Build) -> None:
    """Write the driver's .conf, with absolute paths: it reads relative ones from $SDE_INSTALL."""
    pipes, family = build.pipelines, build.target.compiler_target
    pipelines = [
        {
            "p4_pipeline_name": pipe.name,
            "context": str(pipe / "context.json"),
            "config": str(pipe / f"{family}.bin"),
            "pipe_scope": build.target.pipes_of(n, len(pipes)),
            "path": str(build.outputs),
        }
        for n, pipe in enumerate(pipes)
    ]
    program = {
        # With a hyphen in it, bfrt_python would call sm4-4x2 `bfrt.p4_sm4_4x2`.
        "program-name": build.name.replace("-", "_"),
        "bfrt-config": str(build.outputs / "bfrt.json"),
        "p4_pipelines": pipelines,
    }
    chip = {
        "chip_family": family,
        "instance": 0,
        "pcie_sysfs_prefix": "/sys/devices/pci0000:00/0000:00:03.0/0000:05:00.0",
        "sds_fw_path": "share/tofino_sds_fw/avago/firmware",
    }
    device = {"device-id": 0, "p4_programs": [program], "agent0": "lib/libpltfm_mgr.so"}
    write_text(build.conf, json.dumps({"chip_list": [chip], "p4_devices": [device]}, indent=2))

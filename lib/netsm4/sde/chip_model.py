"""Start Intel's register-level model and bf_switchd on a build. Call it inside `isolated`."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from netsm4.bfrt.client import Client
from netsm4.bfrt.session import Unreachable
from netsm4.errors import Netsm4Error
from netsm4.files import write_text
from netsm4.programs.common.program import Program
from netsm4.sde.compiler import Build, compile_p4
from netsm4.sde.install import find_tool, install_folder, tool_environment
from netsm4.sde.namespace import add_veth_pair, end_with_parent
from netsm4.targets import PORTS_PER_PIPE, TOFINO1, TOFINO2, Target

ADDRESS = "127.0.0.1:50052"
PATIENCE = 600  # seconds for any one step
_SCRIPT_BYTES_A_SECOND = 3_000  # of a script and its data, that bfrt_python gets through at least
_STATUS_PORT = 7777
_HUGE_PAGES = 196  # what the SDE's run_switchd.sh sets aside
_CHIP_TYPES = {TOFINO1.name: "2", TOFINO2.name: "5"}  # each chip's B0 stepping


def interfaces(target: Target) -> dict[int, str]:
    """Name our end of each port's veth pair: veth1, 3, 5 and 7 for the first four front ports,
    and veth9 for the first front port of a second pipeline."""
    offsets = (0, 1, 2, 3, PORTS_PER_PIPE * target.pipes_of(1, 2)[0])
    return {target.first_port + offset: f"veth{2 * n + 1}" for n, offset in enumerate(offsets)}


@dataclass(frozen=True)
class ChipModel:
    """A running model and driver. Their logs are in `folder`."""

    folder: Path
    processes: dict[str, subprocess.Popen[bytes]]

    def check_running(self) -> None:
        for name, process in self.processes.items():
            if process.poll() is not None:
                raise Netsm4Error(
                    f"{name} ended with status {process.returncode}; read {self.folder / name}.log"
                )

    def run_script(self, script: Path) -> str:
        """Run a file in the bfrt_python shell, and return what the shell printed."""
        # The shell splits its command at spaces, and opens the file from the driver's folder.
        command = [str(find_tool("bfshell")), "-b", str(script.relative_to(self.folder))]
        size = sum(path.stat().st_size for path in script.parent.glob(f"{script.stem}.*"))
        with _started(command, self.folder) as shell:
            try:
                shell.wait(PATIENCE + size / _SCRIPT_BYTES_A_SECOND)
            except subprocess.TimeoutExpired:
                raise Netsm4Error(
                    f"bfshell did not finish; read the logs in {self.folder}"
                ) from None
        return (self.folder / "bfshell.log").read_text(encoding="utf-8", errors="replace")


def model_version() -> str:
    said = subprocess.run(
        [find_tool("tofino-model"), "--version"],
        env=tool_environment(),
        capture_output=True,
        text=True,
        check=False,
    )
    return said.stdout.strip().rpartition("\n")[2]


def check_machine() -> None:
    """Refuse, before minutes of compiling, what would stop the model or the driver."""
    for tool in ("bf-p4c", "tofino-model", "bf_switchd", "bfshell"):
        find_tool(tool)
    if sys.platform != "linux" or os.geteuid() != 0:
        raise Netsm4Error("Intel's model needs Linux and root; run this with sudo -E")
    memory = Path("/proc/meminfo").read_text(encoding="ascii").split()
    total = int(memory[memory.index("HugePages_Total:") + 1]) if "HugePages_Total:" in memory else 0
    if total < _HUGE_PAGES:
        raise Netsm4Error(
            f"bf_switchd needs {_HUGE_PAGES} huge pages, and this machine has {total}; "
            f"run: sudo sysctl vm.nr_hugepages={_HUGE_PAGES}"
        )


def build_for_model(program: Program, out: Path) -> Build:
    """Check the machine, and compile the program unless `out` holds its build."""
    return text_for_model(program.name, program.p4(), out, program.target)


def text_for_model(
    name: str, source: str, out: Path, target: Target = TOFINO1, includes: Path | None = None
) -> Build:
    """Check the machine, and compile any P4 text unless `out` holds its build."""
    check_machine()
    build = compile_p4(name, source, out, target=target, includes=includes)
    if not build.fits:
        raise Netsm4Error(f"{build.name} does not compile: {build.reason} (see {build.log})")
    return build


@contextmanager
def _started(command: list[str], folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    with (
        (folder / f"{Path(command[0]).name}.log").open("wb") as log,
        subprocess.Popen(
            command,
            cwd=folder,
            env=tool_environment() | {"IPYTHONDIR": str(folder / "ipython")},
            stdin=subprocess.PIPE,  # bfshell stops as soon as its input ends.
            stdout=log,
            stderr=log,
            preexec_fn=end_with_parent,
        ) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def _write_settings(build: Build, folder: Path) -> None:
    conf = json.loads(build.conf.read_text(encoding="utf-8"))
    # With a platform library, a driver on a real switch would take over the chip.
    conf["p4_devices"][0].pop("agent0", None)
    ports = [
        {"device_port": port, "veth1": 2 * n, "veth2": 2 * n + 1}
        for n, port in enumerate(interfaces(build.target))
    ]
    write_text(folder / "model.conf", json.dumps(conf, indent=2))
    write_text(folder / "ports.json", json.dumps({"PortToVeth": ports}, indent=2))


def _device_is_ready() -> bool:
    try:
        with socket.create_connection(("127.0.0.1", _STATUS_PORT), timeout=5) as status:
            status.sendall(b"0")
            ready = status.recv(1) == b"1"
        if ready:  # The gRPC server starts later, and its open port does not mean that it answers.
            Client(ADDRESS, bind=False).close()
    except (OSError, Unreachable):
        return False
    return ready


@contextmanager
def chip_model(build: Build, *, trace: bool = False) -> Iterator[ChipModel]:
    """Start the model and the driver with empty tables. `trace` logs each table's work."""
    print(f"Starting Intel's model and bf_switchd with {build.name}.", file=sys.stderr)
    folder = build.folder / "model"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # A trace shows the entries' keys.
    _write_settings(build, folder)
    for n, name in enumerate(interfaces(build.target).values()):
        add_veth_pair(f"veth{2 * n}", name)
    root = ["--install-dir", str(install_folder())]
    commands = {
        "tofino-model": ["--p4-target-config", "model.conf", "-f", "ports.json", "--no-cli"]
        + ["--chip-type", _CHIP_TYPES[build.target.name], *([] if trace else ["--logs-disable"])],
        "bf_switchd": ["--conf-file", "model.conf", "--init-mode=cold", "--background"]
        + ["--status-port", str(_STATUS_PORT), "--server-listen-local-only"],
    }
    with ExitStack() as stack:
        processes = {
            name: stack.enter_context(_started([str(find_tool(name)), *root, *words], folder))
            for name, words in commands.items()
        }
        model = ChipModel(folder, processes)
        deadline = time.monotonic() + PATIENCE
        while not _device_is_ready():
            model.check_running()
            if time.monotonic() > deadline:
                raise Netsm4Error(f"bf_switchd did not become ready; read the logs in {folder}")
            time.sleep(0.25)
        yield model


def run_beside(build: Build, command: list[str], trace: bool) -> int:
    """Run a command while the model is up, and return its exit status."""
    with chip_model(build, trace=trace):
        return subprocess.call(command, preexec_fn=end_with_parent)

"""Run notebooks in new kernels of this interpreter, so that two runs give the same file."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import nbformat
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from netsm4.errors import Netsm4Error
from netsm4.files import NOTEBOOKS, write_text

AT_ONCE = 2
_PATIENCE = 900  # seconds for a kernel to start, or a cell to end, on a crowded machine
_LONGEST_SOCKET_FOLDER = 80  # a Unix socket's whole path has about 100 bytes
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


@dataclass(frozen=True)
class Run:
    """A notebook with its new outputs. `failure` names the cell that stopped it, if one did."""

    path: Path
    notebook: NotebookNode
    failure: str | None


class _ThisInterpreter(KernelSpecManager):
    """Answers every kernel name with the running Python, whatever kernels are installed."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        quiet = ["--HistoryManager.enabled=False", "--log-level=ERROR"]
        first = ["-c", "from netsm4.garbage import collect_seldom; collect_seldom()"]
        return KernelSpec(argv=launch + quiet + first, language="python")


def shipped() -> list[Path]:
    """List the course's notebooks, in order."""
    return sorted(NOTEBOOKS.glob("[0-9][0-9]-*.ipynb"))


def solutions() -> list[Path]:
    """Find the solved exercises, which are kept apart from the course."""
    return sorted(NOTEBOOKS.glob("solutions/*.ipynb"))


def read(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise Netsm4Error(f"{path} is not a notebook; give an .ipynb file") from None


def write(path: Path, notebook: NotebookNode) -> None:
    write_text(path, nbformat.writes(notebook) + "\n")


def clear(notebook: NotebookNode) -> None:
    """Remove outputs, and all that an editor or an earlier run has left."""
    notebook.metadata = nbformat.from_dict(_METADATA)
    notebook.nbformat_minor = 5
    for number, cell in enumerate(notebook.cells, 1):
        cell.id = f"cell-{number}"
        cell.metadata = {name: value for name, value in cell.metadata.items() if name == "tags"}
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None


def run(path: Path) -> Run:
    """Run one notebook from the top, in an empty folder. The file is left as it is."""
    notebook, failure = read(path), None
    clear(notebook)
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        try:
            _execute(notebook, Path(name))
        except CellExecutionError as error:
            cell = max(cell.get("execution_count") or 0 for cell in notebook.cells)
            cause = f"{error.ename}: {error.evalue}".splitlines()[0].rstrip(": ")
            failure = f"{path.name} stopped in code cell {cell}: {cause}"
        except (CellTimeoutError, DeadKernelError):
            failure = f"{path.name} stopped: its kernel died or hung"
    notebook.metadata = nbformat.from_dict(_METADATA)
    return Run(path, notebook, failure)


@contextmanager
def running(paths: Iterable[Path]) -> Iterator[Iterator[Run]]:
    """Run the notebooks, two at a time, and yield their runs in order, while the caller works."""
    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        yield pool.map(run, paths)
    finally:
        pool.shutdown(cancel_futures=True)


def blemishes(notebook: NotebookNode) -> list[str]:
    """Find anything in a notebook's outputs that belongs to one machine or one run."""
    folders = (gettempdir(), sys.prefix, NOTEBOOKS.parent, Path.home())
    paths = "|".join(re.escape(f"{folder}{os.sep}") for folder in folders)
    local = re.compile(rf"(?<![\w.])(?:{paths})\S*| at 0x[0-9a-fA-F]{{6,}}|127\.0\.0\.1:\d+")
    found = []
    for output in _outputs(notebook):
        if output.get("name") == "stderr":
            found.append(f"standard error ({output.text.strip()[:60]!r})")
        texts = [text for kind, text in output.get("data", {}).items() if kind.startswith("text/")]
        for text in (output.get("text", ""), *texts):
            found += [mark for mark in local.findall(text) if not mark.endswith(":50052")]
    return found


def _outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def _execute(notebook: NotebookNode, folder: Path) -> None:
    manager = AsyncKernelManager(
        kernel_spec_manager=_ThisInterpreter(), connection_file=str(folder / "kernel.json")
    )
    # A TCP port can be taken by another notebook between its choice and its use; a file cannot.
    if os.name == "posix" and len(os.fsencode(folder)) <= _LONGEST_SOCKET_FOLDER:
        manager.transport, manager.ip = "ipc", str(folder / "kernel")
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    environment |= {"IPYTHONDIR": str(folder), "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
    (folder / "work").mkdir()
    client = NotebookClient(
        notebook,
        manager,
        timeout=_PATIENCE,
        startup_timeout=_PATIENCE,
        record_timing=False,
        coalesce_streams=True,
    )
    client.execute(cwd=folder / "work", env=environment, cleanup_kc=True)

"""The `netsm4` command: gathers the commands, and prints a user's error as one line."""

import functools
import importlib
import pkgutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from netsm4 import __version__
from netsm4.cli import commands
from netsm4.errors import Netsm4Error
from netsm4.files import as_path
from netsm4.garbage import collect_seldom


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"netsm4 {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Run the SM4 cipher inside a Tofino switch, or a software one, and check the NET-SM4 paper.

    Example: netsm4 reproduce --out results
    """


def _expanding_home(command: Callable[..., None]) -> Callable[..., None]:
    """Expand `~` in a command's paths, since a shell leaves that of --out=~/run as it is."""

    def expanded(value: Any) -> Any:
        if isinstance(value, list):
            return [expanded(item) for item in value]
        return as_path(value) if isinstance(value, Path) else value

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        command(**{name: expanded(value) for name, value in arguments.items()})

    return run


def _application(first_word: str) -> typer.Typer:
    """Import only the command that was asked for, or all of them if none was."""
    app = typer.Typer(
        callback=_top,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # They would print local variables, keys among them.
    )
    modules = {m.name.rstrip("_"): m.name for m in pkgutil.iter_modules(commands.__path__)}
    for name in [first_word] if first_word in modules else modules:
        command = importlib.import_module(f"{commands.__name__}.{modules[name]}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(_expanding_home(command))
    return app


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Turn `kill` and a closed terminal into an orderly exit, which removes unfinished files."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    may_handle = threading.current_thread() is threading.main_thread()
    with ExitStack() as handlers:
        for number in numbers:
            if may_handle and signal.getsignal(number) == signal.SIG_DFL:  # nohup ignores SIGHUP.
                signal.signal(number, lambda received, _: sys.exit(128 + received))
                handlers.callback(signal.signal, number, signal.SIG_DFL)
        yield


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit: 0 on success, 2 on a user's error."""
    arguments = sys.argv[1:] if arguments is None else arguments
    collect_seldom()
    try:
        with _exiting_on_signals():
            _application(arguments[0] if arguments else "")(arguments, prog_name="netsm4")
    except Netsm4Error as error:
        print(f"netsm4: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        name = error.filename2 or error.filename
        print(f"netsm4: {name}: {error.strerror}" if name else f"netsm4: {error}", file=sys.stderr)
        sys.exit(2)

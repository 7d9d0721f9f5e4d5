"""Work every row of a folder of records out again from its logs, with none of Intel's tools."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from netsm4.errors import Netsm4Error
from netsm4.programs.builds import get_build
from netsm4.programs.recorded import what_changed
from netsm4.progress import progress_bar
from netsm4.records import manifest
from netsm4.records.writing import csv_text
from netsm4.sde import logs
from netsm4.sde.logs import Log
from netsm4.sde.model_log import replay
from netsm4.sde.rows import FILES, Row, compile_rows, keys_rows, model_rows

_Run = tuple[str, ...]  # a program, its chip, and its control path or number of keys
_MALFORMED = (Netsm4Error, LookupError, TypeError, ValueError, AttributeError)


@dataclass
class Verification:
    checked: int = 0  # rows
    frames: int = 0  # replayed
    failures: list[str] = field(default_factory=list)


def verify(folder: Path) -> Verification:
    """Check a folder of records. Each failure is a line that names a row, or a log without one."""
    if not any((folder / name).is_file() for name in FILES):
        raise Netsm4Error(f"{folder} holds no records; name a folder that `--record` wrote")
    found = Verification()
    derived: dict[str, dict[_Run, list[Row]]] = {name: {} for name in FILES}
    for rows in _rows_from_logs(folder, found):
        for name, table in rows.items():
            if table:
                derived[name][FILES[name].run_of(table[0])] = table
    for name in FILES:
        _compare_file(folder / name, derived[name], found)
    _check_manifest(folder, found)
    return found


def _rows_from_logs(folder: Path, found: Verification) -> Iterator[dict[str, list[Row]]]:
    by_program = defaultdict(list)
    for path in sorted((folder / logs.FOLDER).glob(f"*/*{logs.SUFFIX}")):
        by_program[path.parent, path.name.partition(".")[0]].append(path)
    with progress_bar("Verifying", len(by_program)) as advance:
        for paths in by_program.values():
            on_model = {}
            for path in paths:
                try:
                    log = logs.read_log(path)
                    if logs.log_path(folder, log) != path:
                        raise Netsm4Error("it is the log of another run")
                    if log["about"]["kind"] == "model":
                        on_model[path] = log
                    else:
                        yield (keys_rows if log["about"]["kind"] == "keys" else compile_rows)(log)
                except _MALFORMED as error:
                    found.failures.append(_unreadable(path, error))
            try:
                yield from _replayed(list(on_model.values()), found)
            except _MALFORMED as error:
                found.failures.append(_unreadable(next(iter(on_model)), error))
            advance(1)


def _unreadable(path: Path, error: Exception) -> str:
    why = str(error) if isinstance(error, Netsm4Error) else f"it is not a log ({error!r})"
    return f"{path}: {why}"


def _replayed(runs: list[Log], found: Verification) -> Iterator[dict[str, list[Row]]]:
    """Replay one program's runs. A stale run fails as stale, so it is not replayed."""
    current = []
    for log in runs:
        if what_changed(log["about"]):
            yield model_rows(log, [])
        else:
            current.append(log)
    if current:
        program = get_build(current[0]["about"]["program"], current[0]["about"]["target"])
        for log, mismatches in zip(current, replay(program, current), strict=True):
            found.frames += len(log["sent"])
            (row,) = model_rows(log, mismatches)["model.csv"]
            yield {"model.csv": [row | {"why": mismatches[0][:200] if mismatches else ""}]}


def _compare_file(path: Path, derived: dict[_Run, list[Row]], found: Verification) -> None:
    file = FILES[path.name]
    written: dict[_Run, list[tuple[int, Row]]] = defaultdict(list)
    try:
        for line, row in _lines(path):
            written[file.run_of(row)].append((line, row))
    except Netsm4Error as error:
        found.failures.append(str(error))
        return
    for run in written | derived:
        rows = derived.get(run, [])
        cells = csv.DictReader(io.StringIO(csv_text(rows, file.columns)))
        for recorded, expected, row in zip_longest(written.get(run, ()), cells, rows):
            number, given = recorded or (0, None)
            found.checked += 1
            if fault := _fault(given, expected, row):
                where = f"{path}:{number}" if number else path
                found.failures.append(f"{where}: {' '.join(run)}: {fault}")


def _fault(given: Row | None, expected: Row | None, derived: Row) -> str:
    """Say how a row's cells in the file (`given`) differ from those that its log gives."""
    if expected is None:
        return "no log gives this row"
    if given is None:
        return f"a row that its log gives is missing ({','.join(expected.values())[:60]})"
    faults = [
        f"{column} is {given[column] or 'empty'}, and its log gives {cell or 'nothing'}"
        for column, cell in expected.items()
        if given[column] != cell
    ]
    if derived.get("why"):
        faults.append(f"the software switch differs from the model: {derived['why']}")
    if "p4_sha256" in derived and (change := what_changed(derived)):
        faults.append(f"stale: {change}")
    return "; ".join(faults)


def _lines(path: Path) -> Iterator[tuple[int, Row]]:
    if not path.exists():
        return
    file = FILES[path.name]
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            reader = csv.reader(stream)
            header = next(reader, [])
            if header == file.old_columns:
                raise Netsm4Error(
                    f"{path} was recorded by a release that kept no logs; record it again"
                )
            if header != file.columns:
                raise Netsm4Error(f"{path}:1: the header is not {','.join(file.columns)}")
            for cells in filter(None, reader):
                if len(cells) != len(header):
                    raise Netsm4Error(
                        f"{path}:{reader.line_num}: this row does not have {len(header)} cells"
                    )
                yield reader.line_num, dict(zip(header, cells, strict=True))
    except (UnicodeDecodeError, csv.Error) as error:
        raise Netsm4Error(f"{path} is not a CSV in UTF-8 ({error})") from None


def _check_manifest(folder: Path, found: Verification) -> None:
    try:
        listed = manifest.read_manifest(folder)["files"]
    except Netsm4Error as error:
        found.failures.append(str(error))
        return
    found.failures += [
        f"{folder / manifest.NAME}: {name} is not listed with the command `{file.command}`"
        for name, file in FILES.items()
        if (folder / name).exists() and listed.get(name) != {"command": file.command}
    ]

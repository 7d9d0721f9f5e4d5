"""The logs that stand behind the rows of data/compiler/: trimming them, and their files.

A log is one gzipped JSON object. `about` says what was run, and the other members are the tools'
own files, in their own layout, less every key that no row depends on.
"""

import gzip
import hashlib
import json
import re
import zlib
from pathlib import Path
from typing import Any

from netsm4.errors import Netsm4Error
from netsm4.files import replacing
from netsm4.programs.library import PIPELINE
from netsm4.sde.compiler import Build, error_lines

Log = dict[str, Any]

FOLDER = "logs"
SUFFIX = ".json.gz"
_MAX_BYTES = 64 << 20  # unpacked
_FOLDERS_OF_A_PATH = re.compile(r"(?<![\w.])(?:/[^/\s:()]+)+/")

# The keys to keep. `...` keeps all that is below one, and a list is trimmed item by item.
_USERS = {"usages": {"used_by": ..., "used_for": ...}}
_RESOURCES = {
    "resources": {
        "mau": {
            "nStages": ...,
            "mau_stages": {
                "stage_number": ...,
                "logical_tables": {"ids": ...},
                "rams": {"srams": {"row": ..., "column": ..., **_USERS}},
                "tcams": {"tcams": {"row": ..., "column": ..., **_USERS}},
                "vliw": {"instructions": {"instruction_number": ...}},
                "hash_distribution_units": {"units": {"hash_id": ..., "unit_id": ..., **_USERS}},
            },
        },
        "parser": {
            "parsers": {
                "gress": ...,
                "states": {"previous_state_name": ..., "next_state_name": ...},
            }
        },
    }
}
_PHV = {
    "containers": {
        **dict.fromkeys(("phv_number", "bit_width", "container_type", "gress"), ...),
        "slices": {"slice_info": ..., "field_slice": {"field_name": ...}},
    }
}
_CONTEXT = {
    "tables": {
        **dict.fromkeys(("name", "direction", "table_type", "size"), ...),
        "match_attributes": {"match_type": ..., "stage_tables": {"stage_number": ...}},
    }
}


def trimmed(value: Any, keep: Any) -> Any:
    if keep is ...:
        return value
    if isinstance(value, list):
        return [trimmed(item, keep) for item in value]
    return {key: trimmed(value[key], below) for key, below in keep.items() if key in value}


def without_folders(line: str) -> str:
    """Cut each absolute path in a line down to its file's name."""
    return _FOLDERS_OF_A_PATH.sub("", line)


def about(kind: str, build: Build, **details: Any) -> dict[str, Any]:
    named = {"kind": kind, "program": build.name, "target": build.target.name}
    return named | {"compiler": build.compiler, "p4_sha256": build.p4_sha256} | details


def compile_log(build: Build, keys: int | None) -> Log:
    """Keep the errors of a build that does not fit, or the resources of one that does.

    Of a program that includes the cipher as a library, keep those of the cipher's pipeline.
    """
    log: Log = {"about": about("compile", build, keys=keys)}
    if not build.fits:
        said = error_lines(build.log.read_text(encoding="utf-8", errors="replace"))
        return log | {"errors": [without_folders(line) for line in said[:20]]}
    pipes = [pipe for pipe in build.pipelines if pipe.name == PIPELINE] or build.pipelines
    if len(pipes) != 1:
        raise Netsm4Error(
            f"{build.name} compiled, but none of its {len(pipes)} pipelines is named {PIPELINE}, "
            f"and only one can be summed up; read the logs in {build.outputs}"
        )
    files = {"logs/resources.json": _RESOURCES, "logs/phv.json": _PHV, "context.json": _CONTEXT}
    return log | {
        Path(name).name: trimmed(json.loads((pipes[0] / name).read_bytes()), keep)
        for name, keep in files.items()
    }


def log_path(folder: Path, log: Log) -> Path:
    """Give a log's path, such as logs/tofino1/sm4-4x2.compile.json.gz under `folder`."""
    run = log["about"]
    which = {"model": run.get("control_path"), "keys": run.get("keys")}.get(run["kind"])
    kind = f"{run['kind']}-{which}" if which else run["kind"]
    return folder.joinpath(FOLDER, run["target"], f"{run['program']}.{kind}{SUFFIX}")


def _packed(log: Log) -> bytes:
    return json.dumps(log, separators=(",", ":")).encode()


def log_digest(log: Log) -> str:
    return hashlib.sha256(_packed(log)).hexdigest()


def write_log(folder: Path, log: Log) -> None:
    with replacing(log_path(folder, log)) as draft:
        draft.write_bytes(gzip.compress(_packed(log), mtime=0))


def read_log(path: Path) -> Log:
    try:
        with gzip.open(path) as file:
            text = file.read(_MAX_BYTES + 1)
        if len(text) > _MAX_BYTES:
            raise Netsm4Error(f"it unpacks to more than {_MAX_BYTES >> 20} MB")
        log: Log = json.loads(text)
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise Netsm4Error(f"it is not gzipped JSON ({error})") from None
    return log

"""Find the SDE's tools, in $SDE_INSTALL/bin or on PATH."""

import os
import shutil
import sys
from pathlib import Path

from netsm4.errors import Netsm4Error


def find_tool(name: str) -> Path:
    """Find one of the SDE's tools, or raise an error that says what is missing."""
    root = os.environ.get("SDE_INSTALL")
    found = (root and shutil.which(name, path=Path(root, "bin"))) or shutil.which(name)
    if not found:
        looked = f"in {Path(root, 'bin')} or on PATH" if root else "on PATH"
        raise Netsm4Error(
            f"{name} is not {looked}; install the SDE (github.com/p4lang/open-p4studio) and set "
            "SDE_INSTALL. Figures and tables need no SDE: they use the recorded results"
        )
    return Path(found).absolute()


def install_folder() -> Path:
    """Find the folder that holds the driver's bin/, lib/ and share/."""
    return find_tool("bf_switchd").resolve().parents[1]


def tool_environment() -> dict[str, str]:
    """Make the environment in which the SDE's own scripts start the model and the driver."""
    root = install_folder()
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
    # The driver's Python looks for its packages beside the first python3 on PATH, so hide ours.
    ours = Path(sys.executable).parent if sys.prefix != sys.base_prefix else None
    for name, folder in (("PATH", "bin"), ("LD_LIBRARY_PATH", "lib")):
        others = [one for one in os.getenv(name, "").split(os.pathsep) if one and Path(one) != ours]
        environment[name] = os.pathsep.join([str(root / folder), *others])
    return environment | {"SDE_INSTALL": str(root)}

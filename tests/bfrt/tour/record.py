"""Run tour.py on Intel's model, and keep what it prints. It needs the SDE and root:

    python tests/bfrt/tour/record.py FOLDER_FOR_THE_BUILD

sde-shell.txt is from the SDE's bfrt_python. our-shell.txt is from `bfrt_shell` on a fresh model.
"""

import shutil
import sys
from pathlib import Path

from netsm4 import bfrt_shell
from netsm4.bfrt.shell.running import run_script
from netsm4.sde.chip_model import ADDRESS, chip_model, model_version, text_for_model
from netsm4.sde.namespace import isolated

HERE = Path(__file__).resolve().parent


def printed(build, shell):
    with chip_model(build) as model:
        shutil.copy(HERE / "tour.py", model.folder)
        script = Path(shutil.copy(HERE / "on_model.py", model.folder))
        (model.folder / "printed.txt").unlink(missing_ok=True)
        if shell == "sde-shell":
            model.run_script(script)
        else:
            with bfrt_shell(ADDRESS) as bfrt:
                run_script(script, bfrt)
        return (model.folder / "printed.txt").read_text(encoding="utf-8")


if __name__ == "__main__":
    source = (HERE / "lab.p4").read_text(encoding="utf-8")
    build = text_for_model("lab", source, Path(sys.argv[1]))
    for shell in sys.argv[2:] or ("sde-shell", "our-shell"):
        text = f"{model_version()}\n{isolated(printed, build, shell)}"
        (HERE / f"{shell}.txt").write_text(text, encoding="utf-8")

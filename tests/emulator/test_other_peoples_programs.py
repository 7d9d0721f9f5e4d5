"""Intel's example programs, read where they are.

Set NETSM4_P4_EXAMPLES to open-p4studio's folder pkgsrc/p4-examples/p4_16_programs.
"""

import os
from pathlib import Path

import pytest

from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.packets.frames import udp_frame

FOLDER = os.environ.get("NETSM4_P4_EXAMPLES")


@pytest.mark.skipif(not FOLDER, reason="NETSM4_P4_EXAMPLES is not set")
@pytest.mark.parametrize(
    ("target", "expected"),
    [("tofino1", set()), ("tofino2", {"tna_pktgen"})],
)
def test_all_but_these_of_the_34_examples_load(target, expected):
    """To load is to be translated, to give a schema, and to take frames with empty tables."""
    folders = sorted(Path(FOLDER).glob("tna_*"))
    files = [file for each in folders if (file := each / f"{each.name}.p4").exists()]
    refused = {}
    for file in files:
        try:
            text = file.read_text(encoding="utf-8")
            switch = Switch(text, file.stem, file, target=target, include=FOLDER)
            switch.send(8, [udp_frame(bytes([n]) * 40) for n in range(3)])
        except Netsm4Error as error:
            refused[file.stem] = str(error)
    assert (len(files), set(refused)) == (34, expected), refused

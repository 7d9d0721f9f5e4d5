"""A cipher of one's own: the package that `netsm4 new` writes, and how it is found."""

import json
import os
import re
import runpy
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from netsm4 import TOFINO2, Netsm4Error, Stream, get_program, programs, run_message
from netsm4.programs.starter import package_files

KEY, PLAIN = bytes(range(16)), bytes(range(64))


def announce(folder, distribution, **points):
    """What pip leaves behind for a package's entry points."""
    info = folder / f"{distribution}-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {distribution}\nVersion: 1\n")
    lines = [f"{name} = {value}" for name, value in points.items()]
    (info / "entry_points.txt").write_text("\n".join(["[netsm4.programs]", *lines]))


@pytest.fixture
def package(tmp_path, cli, monkeypatch):
    """The folder of a new package `my-toy`, announced as its own pyproject.toml asks."""
    assert cli("new", "my-toy", "--out", tmp_path).code == 0
    project = tomllib.loads((tmp_path / "pyproject.toml").read_text())["project"]
    announce(tmp_path, "netsm4_my_toy", **project["entry-points"]["netsm4.programs"])
    monkeypatch.syspath_prepend(tmp_path)
    programs._programs.cache_clear()
    yield tmp_path
    programs._programs.cache_clear()
    sys.modules.pop("netsm4_my_toy", None)


def reference(package):
    return runpy.run_path(package / "tests/test_cipher.py")


def test_the_package_passes_its_own_test_and_commands_take_its_name(package, cli):
    own = reference(package)
    own["test_the_switch_encrypts_each_block_and_decrypts_it_again"](128)
    ran = cli("run", "my-toy", "--key", KEY.hex(), "--hex", PLAIN.hex(), "--json")
    assert json.loads(ran.out)["output"][:32] == own["encrypt_block"](KEY, PLAIN[:16]).hex()
    assert cli("measure", "loops", "--program", "my-toy", "--out", package / "raw").code == 0
    assert "my-toy,64,4," in (package / "raw/loops.csv").read_text().replace(",tofino1", "")
    assert "my-toy" in programs.PROGRAMS


@pytest.mark.parametrize("ingress, egress", [(1, 0), (3, 2), (2, 3), (2, 5)])
def test_any_schedule_gives_the_same_bytes(package, ingress, egress):
    toy = get_program("my-toy")
    other = replace(toy, cipher=replace(toy.cipher, ingress_rounds=ingress, egress_rounds=egress))
    result = run_message(replace(other, target=TOFINO2, targets=(TOFINO2,)), KEY, PLAIN[:16] * 8)
    assert result.output == reference(package)["encrypt_block"](KEY, PLAIN[:16]) * 8
    assert result.passes == 2 * -(-16 // (ingress + egress))


def test_the_same_round_serves_counter_mode(package):
    stream = replace(get_program("my-toy"), framing=Stream(), payload_sizes=range(321))
    counters = [(7 + n).to_bytes(16) for n in range(7)]
    keystream = b"".join(reference(package)["encrypt_block"](KEY, block) for block in counters)
    assert run_message(stream, KEY, bytes(99), nonce=counters[0]).output == keystream[:99]
    assert run_message(stream, KEY, keystream[:99], True, counters[0]).output == bytes(99)


@pytest.mark.parametrize(
    "text, why",
    [
        ("raise ValueError('two\\nlines')", "other_plug_in.py:3: ValueError: two lines"),
        ("import sys; sys.exit(3)", "SystemExit: 3"),
        ("X = 1", "gives int, not a Program"),
        ("X = get_program('sm4-fast')", "there is a program sm4-fast already"),
        ("from netsm4_my_toy import PROGRAM as X", "there is a program my-toy already"),
        ("X = replace(get_program('sm4-fast'), name='../x')", "cannot name a program"),
        (
            "from netsm4_my_toy import PROGRAM; X = replace(PROGRAM, name='b', templates=None)",
            "there is no template cipher.p4.j2",
        ),
    ],
)
def test_a_broken_plug_in_is_one_line_and_spoils_no_other(package, capsys, text, why):
    start = "from dataclasses import replace\nfrom netsm4 import get_program\n"
    (package / "other_plug_in.py").write_text(start + text)
    announce(package, "other", other="other_plug_in:X")
    try:
        assert set(programs.PROGRAMS) - set(programs.SHIPPED) == {"my-toy"}
    finally:
        sys.modules.pop("other_plug_in", None)
    (line,) = capsys.readouterr().err.splitlines()
    assert "plug-in other" in line and why in line


def test_a_template_is_read_again_when_edited_and_its_fault_has_a_line(package):
    toy, template = get_program("my-toy"), package / "netsm4_my_toy/cipher.p4.j2"
    faults = {
        "{{ nothing.here }}": "'nothing' is undefined",
        "{% for %}": "Expected an expression",
        "{{ range(cipher.blok) }}": "no attribute 'blok'",
        "{{ 1 // cipher.blocks // 0 }}": "ZeroDivisionError",
    }
    for fault, why in faults.items():
        template.write_text(f"// one\n// two\n{fault}\n")
        os.utime(template, (0, len(fault)))
        with pytest.raises(Netsm4Error, match=rf"cipher\.p4\.j2:3: .*{why}"):
            toy.p4()


def test_a_combination_that_cannot_be_built_says_why():
    fast = get_program("sm4-fast")
    aes = get_program("aes-128")
    for why, program, change in [
        ("takes a BlockCipher", fast, {"cipher": get_program("chacha20").cipher}),
        ("whole groups", fast, {"payload_sizes": range(16, 385, 16)}),
        ("to be a power of two", fast, {"cipher": replace(fast.cipher, blocks=3)}),
        ("at most 320 bytes", get_program("sm4-ctr"), {"payload_sizes": range(322)}),
        ("two passes", aes, {"cipher": replace(aes.cipher, ingress_rounds=10)}),
        ("blocks=4", aes, {"framing": Stream()}),
        ("#RRGGBB", fast, {"colour": "red;"}),
        ("not ported", aes, {"target": TOFINO2}),
    ]:
        with pytest.raises(Netsm4Error, match=why):
            replace(program, **change)


@pytest.mark.parametrize(
    "name", ["", "../up", "a b", "9lives", "x-timed", "sm4-4x3", "é", "a" * 33]
)
def test_a_bad_name_writes_nothing(cli, tmp_path, name):
    ran = cli("new", name, "--out", tmp_path / "new")
    assert (ran.code, ran.err.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])


@pytest.mark.parametrize("mine", ["README.md", "tests"])
def test_nothing_is_written_if_a_file_is_in_the_way(cli, tmp_path, mine):
    (tmp_path / mine).write_text("mine")
    assert "already there" in cli("new", "speck", "--out", tmp_path).err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(mine, "mine")]


def test_the_pages_notebook_example_runs(cli, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/adding-a-cipher.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    cli(*re.search(r"\$ netsm4 (new .*)", page)[1].split())
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert sys.modules.pop("netsm4_speck").PROGRAM.name == "speck"


@pytest.mark.install
def test_installed_by_pip_it_runs_from_any_folder(cli, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    cli("new", "speck", "--out", source)
    subprocess.run([sys.executable, "-m", "pip", "install", "--target", site, source], check=True)
    assert all((site / name).exists() for name in package_files("speck") if "netsm4_" in name)
    path = os.pathsep.join([str(site), *sys.path])
    command = [sys.executable, "-m", "netsm4", "run", "speck", "--key", KEY.hex(), "--hex"]
    subprocess.run([*command, PLAIN.hex()], env=os.environ | {"PYTHONPATH": path}, check=True)

"""The README, artifact.md and docs/, held to what they say."""

import os
import pkgutil
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import netsm4
from netsm4 import __version__
from netsm4.cli import commands
from netsm4.course import manual_tables

ROOT = Path(__file__).parents[1]
PAGES = [*manual_tables.pages(), ROOT / "CHANGELOG.md"]
README, ARTIFACT = (page.read_text(encoding="utf-8") for page in PAGES[:2])
COMMANDS = [module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__)]


def section(text, heading):
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#+ |\Z)", text, re.M | re.S)[1]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def rows(text):
    lines = [line for line in text.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines[2:]]


def spans(cell):
    return re.findall(r"`([^`]+)`", cell)


@pytest.fixture(scope="module")
def typed(common_folder):
    """Run a command as written, once, and give what it printed."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    printed = {}

    def run(line):
        words = tuple(shlex.split(line, comments=True))
        if words not in printed:
            environment = os.environ | {"PATH": path}
            ran = subprocess.run(
                words, cwd=common_folder, env=environment, capture_output=True, text=True
            )
            assert ran.returncode == 0, ran.stderr
            printed[words] = ran.stdout
        return printed[words]

    return run


@pytest.mark.parametrize("text", [README, ARTIFACT], ids=["README", "artifact"])
def test_each_transcript_is_what_its_commands_print(typed, text):
    steps = [step for block in blocks(text, "console") for step in block.split("$ ")[1:]]
    assert steps
    for step in steps:
        command, *shown = step.replace("\\\n", "").splitlines()
        printed = typed(command)
        for line in shown:
            assert line.removesuffix("...") in printed, command


@pytest.mark.parametrize("row", rows(section(ARTIFACT, "Laptop")), ids=lambda row: row[0][:40])
def test_each_laptop_claim_gives_its_expected_result(typed, row):
    _, command, _, expected = row
    printed = typed(spans(command)[0])
    assert spans(expected)
    assert [text for text in spans(expected) if text not in printed] == []


@pytest.mark.install
@pytest.mark.parametrize("way", range(3), ids=["make", "pip", "conda"])
def test_each_way_to_start_works_in_a_fresh_clone(tmp_path, way):
    script = blocks(README, "sh")[way]
    if "conda" in script and "CONDA_EXE" not in os.environ:
        pytest.skip("conda is not set up in this shell")
    clone = tmp_path / "fresh clone"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    hook = 'eval "$("$CONDA_EXE" shell.bash hook)"\n' if "conda" in script else ""
    script = re.sub(r"^make (test|lab).*\n", "", script, flags=re.M)
    environment = os.environ | {"CONDA_ENVS_PATH": str(tmp_path / "envs")}
    subprocess.run(["bash", "-ec", hook + script], cwd=clone, env=environment, check=True)
    assert (clone / "results/index.html").exists()


@pytest.mark.parametrize("name", ["python.md", "model.md"])
def test_python_examples_run(name):
    (example,) = blocks((ROOT / "docs" / name).read_text(encoding="utf-8"), "python")
    exec(example, {})


def test_the_python_page_lists_just_the_public_names():
    listed = rows((ROOT / "docs/python.md").read_text(encoding="utf-8").partition("\n## ")[0])
    assert {name for names, _ in listed for name in spans(names)} == set(dir(netsm4))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page_and_command():
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in README] == []
    assert [name for name in COMMANDS if f"`{name}`" not in README] == []


def test_every_command_has_help_with_an_example(cli):
    for name in COMMANDS:
        assert re.search(rf"Examples?:.*netsm4\s+{name}", cli(name, "--help").out, re.S), name


def test_one_version_stands_everywhere(cli):
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert __version__ in cli("--version").out
    assert __version__ in ARTIFACT


def test_each_generated_table_is_what_the_data_gives():
    evidence, marked = netsm4.read_evidence(), 0
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        emptied, count = re.subn(r"(?m)(^<!-- generated: \w+ -->\n+)(\|.*\n)+", r"\1| |\n", text)
        assert manual_tables.refreshed(emptied, evidence) == text, f"{page}: run make record"
        marked += count
    assert marked >= 7

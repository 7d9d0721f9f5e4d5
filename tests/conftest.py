"""Fixtures that every test folder shares."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from netsm4.cli.main import main
from netsm4.garbage import collect_seldom

collect_seldom()
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


# The longest files, which two workers must start with if they are to end together.
FIRST = ("test_documents.py", "test_rerun.py", "test_jupyterlab.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    items.sort(key=lambda item: (*FIRST, item.path.name).index(item.path.name))
    # A file's tests share fixtures, so they share a worker. So do all that use `common_folder`.
    sharing = {item.path for item in items if "common_folder" in item.fixturenames}
    for item in items:
        group = "results" if item.path in sharing else f"{item.path.parent.name}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))
    # These tests take minutes each, so they run only when asked for.
    for marker, needs in {"sde": "the SDE", "install": "a network"}.items():
        for item in items:
            if item.get_closest_marker(marker) and marker not in config.option.markexpr:
                item.add_marker(pytest.mark.skip(reason=f"needs {needs}; run with -m {marker}"))


@pytest.fixture(scope="session")
def known_answers():
    """The standards' vectors by cipher, each with its fields as attributes and its hex as bytes."""

    def vector(source, counter=0, **values):
        fields = {name: bytes.fromhex(value) for name, value in values.items()}
        return SimpleNamespace(source=source, counter=counter, **fields)

    text = Path(__file__).with_name("known_answers.toml").read_text(encoding="utf-8")
    return {cipher: [vector(**row) for row in rows] for cipher, rows in tomllib.loads(text).items()}


@pytest.fixture(scope="session")
def samples():
    """The folder of files written elsewhere: captures and logs."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("the outside samples are not in ../shared/samples")
    return folder


@pytest.fixture(scope="session")
def common_folder(tmp_path_factory):
    """Where the documents' commands run. The site's tests use the results that they leave."""
    return tmp_path_factory.mktemp("a folder with spaces")


@pytest.fixture
def small_manual(tmp_path, monkeypatch):
    """Make sites from a manual of three short pages, since the real one takes seconds."""
    root = tmp_path / "manual"
    (root / "docs").mkdir(parents=True)
    for name in ("README.md", "artifact.md", "CHANGELOG.md", "docs/model.md", "CITATION.cff"):
        (root / name).write_text(f"# {name}\n")
    monkeypatch.setattr("netsm4.website.sources._ROOT", root)
    return root


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run `netsm4 ARGUMENTS...` in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Ran(stop.value.code, *capsys.readouterr())

    return run

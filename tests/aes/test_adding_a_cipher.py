"""The example of docs/adding-a-cipher.md, taken from the page and run as written."""

import json
import re
import runpy
from pathlib import Path

import jinja2
import pytest

from netsm4.programs import PROGRAMS
from netsm4.programs.common import render
from netsm4.testbed.software import run_message

PAGE = (Path(__file__).parents[2] / "docs/adding-a-cipher.md").read_text(encoding="utf-8")


def listing(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture
def toy(tmp_path, monkeypatch):
    environment = render._environment()
    template = jinja2.DictLoader({"toy/toy.p4.j2": listing("jinja")})
    monkeypatch.setattr(environment, "loader", jinja2.ChoiceLoader([template, environment.loader]))
    (tmp_path / "toy.py").write_text(listing("python"), encoding="utf-8")
    (program,) = runpy.run_path(tmp_path / "toy.py")["PROGRAMS"]
    monkeypatch.setitem(PROGRAMS, program.name, program)
    return program


def test_the_pages_command_gives_the_pages_output(toy, cli):
    result = json.loads(cli(*listing("console").split()[2:]).out)
    assert f"`output` `{result['output']}` in {result['passes']} `passes`" in PAGE


def test_the_framing_gives_a_new_cipher_long_payloads_and_decryption(toy):
    secret, data = bytes(range(100, 116)), bytes(range(128))
    encrypted = run_message(toy, secret, data).output
    assert encrypted == bytes(a ^ b for a, b in zip(data, secret * 8, strict=True))
    assert run_message(toy, secret, encrypted, decrypt=True).output == data

"""A toy program in a software switch, served on a free loopback port."""

from pathlib import Path

import pytest

from netsm4.bfrt.client import Client
from netsm4.emulator.server import serve
from netsm4.emulator.switch import Switch


@pytest.fixture
def toy():
    return Path(__file__).with_name("toy.p4")


@pytest.fixture
def switch(toy):
    return Switch(toy.read_text(encoding="utf-8"), "toy-router")


@pytest.fixture
def address(switch):
    with serve(switch) as address:
        yield address


@pytest.fixture
def client(address):
    with Client(address, "toy-router") as client:
        yield client

"""The notebooks read the shipped CSVs many times in these tests, so that is done only once."""

from functools import cache

import pytest

import netsm4

_read_evidence = netsm4.read_evidence
_shipped_evidence = cache(_read_evidence)


def _evidence(*arguments, **options):
    return _read_evidence(*arguments, **options) if arguments else _shipped_evidence()


@pytest.fixture
def quick_loading(monkeypatch):
    monkeypatch.setattr(netsm4, "read_evidence", _evidence)

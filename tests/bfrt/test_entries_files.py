"""entries.json, as we write it and as people edit it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsm4.bfrt.entries import Entry, Fresh, Lpm, Range, Ternary
from netsm4.bfrt.entries_file import EntriesFile, entries_text, read_entries
from netsm4.errors import Netsm4Error

numbers = st.integers(0, 2**128 - 1)
names = st.sampled_from(["Ingress.t", "$PORT", "é\u2028密", "a\nb", "'\"); exit() #\\"])
matches = numbers | st.one_of(st.builds(kind, numbers, numbers) for kind in (Ternary, Lpm, Range))
entries = st.builds(
    Entry,
    names,
    st.dictionaries(names, matches, max_size=3),
    st.none() | names,
    st.dictionaries(names, numbers | st.builds(Fresh, st.integers(1, 64)), max_size=3),
    st.none() | st.integers(0, 99),
)


def typed(tmp_path, entry, **top):
    path = tmp_path / "entries.json"
    path.write_text(json.dumps({"entries": [{"table": "t", **entry}], **top}), encoding="utf-8")
    return path


@given(st.lists(entries, max_size=4))
def test_what_is_written_is_read_back(tmp_path_factory, some):
    path, file = tmp_path_factory.mktemp("e") / "entries.json", EntriesFile("p", (8, 68), some)
    path.write_text(entries_text(file), encoding="utf-8")
    assert read_entries(path) == file


@pytest.mark.parametrize(
    ("text", "match"),
    [
        ("0x2A", 42),
        (" 42 ", 42),
        (42.0, 42),
        (True, 1),
        ("10.0.0.1", 0x0A000001),
        ("AA-bb-cc-dd-ee-ff", 0xAABBCCDDEEFF),
        ("10.0.2.0/24", Lpm(0x0A000200, 24)),
        ("fd00::/8", Lpm(0xFD << 120, 8)),
        ({"mask": "255.0.0.0", "value": 0}, Ternary(0, 0xFF000000)),
    ],
)
def test_numbers_can_be_typed_as_people_do(tmp_path, text, match):
    assert read_entries(typed(tmp_path, {"key": {"k": text}})).entries[0].key == {"k": match}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path, file = tmp_path / "e.json", EntriesFile("p", (68,), [Entry("t", {"k": 1}, "a", {"d": 2})])
    path.write_text(entries_text(file), encoding=encoding, newline="\r\n")
    assert read_entries(path) == file


@pytest.mark.parametrize(
    ("entry", "top", "said"),
    [
        ({}, {"format": 3}, "format 3; this version"),
        ({}, {"loop_ports": 68}, "loop_ports must be a list"),
        ({"keys": {"k": 1}}, {}, "entry 1: 'keys' is not one of"),
        ({"key": {"k": "010"}}, {}, "entry 1: 'k' must be a whole number"),
        ({"key": {"k": -1}}, {}, "must be a whole number"),
        ({"key": {"k": 1.5}}, {}, "must be a whole number"),
        ({"key": {"k": {"value": 1}}}, {}, "value and mask, or value and prefix_len"),
        ({"table": None}, {}, 'names no "table"'),
    ],
)
def test_a_mistake_is_named(tmp_path, entry, top, said):
    with pytest.raises(Netsm4Error, match=f"entries.json: .*{said}"):
        read_entries(typed(tmp_path, entry, **top))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "must be JSON"),
        (b'{"entries": [\n{"table": "t"},\n]}', r"\.json:[23]: "),
        (b"[]", "expected an object"),
        (b'{"entries": [], "entries": []}', "appears twice"),
        (b"[" * 200_000, "nests too deeply"),
        (b"\xd4\xc3\xb2\xa1\x02\xff", "not text"),
    ],
    ids=range(6),
)
def test_another_kind_of_file_is_refused(tmp_path, content, said):
    (tmp_path / "e.json").write_bytes(content)
    with pytest.raises(Netsm4Error, match=said):
        read_entries(tmp_path / "e.json")


def test_a_mistyped_round_key_is_not_quoted(tmp_path):
    with pytest.raises(Netsm4Error) as caught:
        read_entries(typed(tmp_path, {"data": {"rk": "f12186f9"}}))
    assert "f12186f9" not in str(caught.value)

"""What data/ holds, against the papers and its own manifests."""

import re

import pytest

from netsm4.files import DATA
from netsm4.records.manifest import read_manifest
from netsm4.records.published import numbers
from netsm4.records.reading import read_file, read_paths

PAPERS = {
    "net-sm4": "net-sm4.txt",
    "p4-aes": "p4-aes.txt",
    "sipid": "sipid.txt",
    "chacha-primitives": "chacha-smartnic-slides.txt",
}
SPELT = {1: "once", 6: "six", 7: "seven", 57000: "57k", 0.922: "922MB"}


@pytest.fixture(scope="module")
def published():
    return numbers(read_paths([DATA / "published"]))


def test_every_published_number_has_its_own_id_a_section_and_a_unit(published):
    assert published.index.is_unique
    assert (published[["paper", "section", "unit"]] != "").all(axis=None)


@pytest.mark.parametrize("paper", PAPERS)
def test_every_number_stands_in_its_paper(samples, published, paper):
    text = (samples.parent / "papers" / PAPERS[paper]).read_text(encoding="utf-8")
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    stated = {float(number) for number in re.findall(r"\d+(?:\.\d+)?", plain)}
    stated |= {value for value, word in SPELT.items() if word in text}
    rows = published[(published["paper"] == paper) & ~published["note"].str.match("derived|from")]
    assert not rows.empty
    assert [name for name, value in rows["value"].items() if value not in stated] == []


@pytest.mark.parametrize(
    ("derived", "ours", "gain"),
    [
        ("chacha.one_port.gbps", "sm4.one_port.gbps", "sm4.gain_over_chacha"),
        (
            "chacha.twenty_nine_ports.gbps",
            "sm4.thirty_ports.gbps",
            "sm4.gain_over_chacha_all_ports",
        ),
    ],
)
def test_chachas_rates_follow_from_the_papers_percentages(published, derived, ours, gain):
    value = published["value"]
    assert value[derived] == pytest.approx(value[ours] / (1 + value[gain] / 100), rel=1e-4)


@pytest.mark.parametrize("folder", sorted({path.parent.name for path in DATA.glob("*/*.csv")}))
def test_each_file_is_read_and_its_manifest_says_how_it_is_made(folder):
    files = read_manifest(DATA / folder)["files"]
    for path in (DATA / folder).glob("*.csv"):
        assert files[path.name]["origin" if folder in ("published", "measured") else "command"]
    read_paths([DATA / folder])


def test_there_is_an_empty_template_of_each_kind_that_users_bring():
    templates = dict(read_file(path) for path in (DATA / "measured").glob("*.csv"))
    assert set(templates) == {"sweep", "throughput", "latency", "rdma", "keys", "resources"}
    assert all(frame.empty for frame in templates.values())

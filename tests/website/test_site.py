"""`netsm4 site`: what the site holds, where its links lead, and which files it touches."""

import csv
import json
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from netsm4.analysis import figures

ROOT = Path(__file__).parents[2]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links, self.loads, self.text = set(), [], [], []
        self.tags = set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.add(tag)
        self.ids.add(attributes.get("id"))
        for name in {"href", "src", "action"} & set(attributes):
            (self.links if tag == "a" else self.loads).append(attributes[name])

    def handle_data(self, data):
        if self.lasttag not in ("style", "script", "title"):
            self.text += data.split()


@pytest.fixture(scope="module")
def pages(site):
    return {path: Page(path) for path in site.resolve().rglob("*.html")}


def test_no_link_or_anchor_is_broken(site, pages):
    broken, anchors = [], 0
    for path, page in pages.items():
        for link in set(page.links + page.loads):
            url = urlsplit(link)
            if url.scheme:
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            inside = target.is_file() and target.is_relative_to(site.resolve())
            if not inside or (url.fragment and unquote(url.fragment) not in pages[target].ids):
                broken.append(f"{path.name}: {link}")
            anchors += bool(url.fragment)
    assert broken == []
    assert anchors > 100


def test_nothing_is_loaded_from_elsewhere_and_no_path_of_this_machine_shows(site, pages):
    loads = [link for page in pages.values() for link in page.loads]
    for style in site.rglob("*.css"):
        loads += re.findall(r"(?:url\(|@import )[\"']?([^\"')]+)", style.read_text("utf-8"))
    assert {urlsplit(link).scheme for link in loads} == {"", "data"}
    assert [link for link in loads if link.startswith("/")] == []
    for path in [*pages, site / "searchindex.js"]:
        text = path.read_text(encoding="utf-8")
        assert f"{ROOT}/lib" not in text and str(site.parent) not in text, path


def test_the_front_page_has_the_papers_figures_in_order_and_leads_to_every_page(site, pages):
    text = (site / "index.html").read_text(encoding="utf-8")
    assert re.findall(r"<h3>(?:Fig\.|Table) ([^:]+): \w", text) == [
        *("1", "2", "3", "4", "5", "6(a)", "6(b)", "6(c)", "I"),
        *("7(a)", "7(b)", "7(c)", "II", "8(a)", "8(b)"),
    ]
    wanted = [f"notebooks/{path.stem}.html" for path in ROOT.glob("notebooks/*.ipynb")]
    wanted += [f"docs/{path.stem}.html" for path in ROOT.glob("docs/*.md")]
    wanted += ["README.html", "artifact.html", "claims.html", "designs.html", "relatives.html"]
    assert set(wanted) <= set(pages[site.resolve() / "index.html"].links)


def test_no_page_shows_an_equation_as_latex(site):
    text = "".join(path.read_text(encoding="utf-8") for path in site.glob("notebooks/*.html"))
    equations = "".join(re.findall(r"<math.*?</math>", text, re.DOTALL))
    assert equations and re.findall(r"\\\w+|>&<", equations) == []


@pytest.fixture
def analyze(tmp_path, monkeypatch, cli, small_manual):
    """Write the report on one file, with tables only, for a site with no notebook."""
    monkeypatch.setattr("netsm4.course.contents.chapters", list)
    monkeypatch.setattr(figures, "SECTIONS", {"All results": (figures.all_throughput,)})
    monkeypatch.chdir(tmp_path)

    def run(name, program="sm4-4x2", *options):
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            header = ("program", "payload_bytes", "gbps")
            csv.writer(file).writerows([header, (program, 64, 7), ("other", 64, 5)])
        assert cli("analyze", name, "--out", "results", *options).code == 0

    return run


def test_it_takes_only_the_reports_files_and_replaces_only_its_own(analyze, cli):
    analyze("a.csv")
    Path("results/lab.keys").write_text("secret")
    assert json.loads(cli("site", "--json").out)["index"] == str(Path("site/index.html"))
    assert Path("site/raw/a.csv").exists() and not Path("site/lab.keys").exists()
    Path("site/CNAME").write_text("mine")
    shutil.copytree("site", "site/earlier")
    analyze("b.csv")
    assert cli("site").code == 0
    assert [path.name for path in Path("site/raw").glob("*.csv")] == ["b.csv"]
    assert Path("site/CNAME").read_text() == "mine" and Path("site/earlier/raw/a.csv").exists()

    Path("site/README.html").write_text("edited")
    analyze("c.csv")
    refused = cli("site")
    assert refused.code == 2 and "README.html has been edited" in refused.err
    assert not Path("site/raw/c.csv").exists()


def test_a_users_label_stays_text_in_markdown_and_in_myst(analyze, cli):
    label = "<video> *a* [b](c) $d$ {abbr}`e (f)` &lt; {{g}}\n\n```{note}\nh\n```\n\n# i"
    analyze("[my] *run*.csv", label, "--baseline", label)
    assert cli("site").code == 0
    for path in ("index.html", "lists.html", "raw/gains.html"):
        for page in (Page(Path("results", path)), Page(Path("site", path))):
            assert " ".join(label.split()) in " ".join(page.text), path
            assert not page.tags & {"video", "em", "math", "abbr"} and "c" not in page.links


def test_the_menu_has_the_readmes_headings_and_loses_no_page(analyze, cli, small_manual):
    readme = "# A\n\n## Documents\n\n### Evaluate\n\n| [x](artifact.md) | [y](docs/gone.md) |\n"
    (small_manual / "README.md").write_text(readme)
    analyze("a.csv")
    assert "README.md:7: WARNING" in cli("site").err
    menu = " ".join(Page(Path("site/index.html")).text)
    assert "About The package CHANGELOG.md docs/model.md Evaluate artifact.md" in menu


@pytest.mark.parametrize(
    ("options", "removed", "said"),
    [
        (["nowhere"], None, "nowhere holds no readable report.json"),
        (["--out", "results"], None, "would replace the report"),
        (["--out", "a.csv"], None, "a.csv is a file"),
        ([], "results/claims.csv", "links to claims.csv, which is not in results"),
    ],
)
def test_a_mistake_gets_one_line_and_nothing_is_written(analyze, cli, options, removed, said):
    analyze("a.csv")
    if removed:
        Path(removed).unlink()
    ran = cli("site", *options)
    assert ran.code == 2 and said in ran.err and ran.err.count("\n") == 1
    assert not Path("site").exists()

"""The report and the site in a real browser, opened from disk, on a phone and on a desktop."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="needs the extra 'test'").expect


@pytest.fixture(autouse=True)
def no_script_fails(page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    yield
    assert errors == []


def overflow(page):
    """How many pixels the page is wider than the screen."""
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")


def search(page, screen, words):
    if screen == "phone":
        page.locator(".nav-overlay-icon").click()
    page.get_by_placeholder("Search").fill(words)
    page.keyboard.press("Enter")
    expect(page.locator(".search-summary")).to_contain_text("Search finished")
    return page.locator("#search-results li")


def test_the_front_page_says_what_the_paper_does_and_leads_to_raw_rows(page, screen, site):
    page.goto((site / "index.html").as_uri())
    expect(page.get_by_text("encrypts network packets inside a switch")).to_be_in_viewport()
    page.evaluate("for (const one of document.querySelectorAll('details')) one.open = true")
    assert overflow(page) <= 0
    clipped = "all => all.filter((t) => t.offsetWidth > t.parentNode.clientWidth + 1).length"
    assert screen == "phone" or page.locator(".scroll > table").evaluate_all(clipped) == 0
    widths = page.evaluate("[...document.images].map((image) => image.naturalWidth)")
    assert widths and all(widths)

    page.locator("table.claims td[data-name=Evidence] a").first.click()
    expect(page.locator("section:target pre").first).to_be_in_viewport()
    assert overflow(page) <= 0
    page.get_by_role("link", name="Back to the report").click()
    page.locator("#fig1 img").click()
    assert page.url.endswith("fig1.png")


@pytest.mark.parametrize("screen", ["phone"])
def test_no_page_is_wider_than_a_phone(page, site):
    paths = sorted(set(site.rglob("*.html")) - set(site.glob("raw/*")))
    wide = []
    for path in paths:
        page.goto(path.as_uri())
        wide += [path.name] if overflow(page) > 0 else []
    assert len(paths) > 30 and wide == []


@pytest.mark.parametrize("screen", ["phone"])
def test_on_a_phone_a_table_keeps_its_first_heading_and_a_diagram_opens(page, site):
    page.goto((site / "artifact.html").as_uri())
    table = page.locator("table.cards").first
    first = table.locator("td").first.evaluate("td => getComputedStyle(td, '::before').content")
    assert table.locator("th").first.text_content().strip() in first
    box = table.locator("td").last.bounding_box()
    assert box["x"] + box["width"] <= page.viewport_size["width"]

    page.goto((site / "notebooks/01-t-tables.html").as_uri())
    page.locator("article img").first.click()
    assert page.url.endswith(".png")


def test_search_finds_words_numbers_and_flags(page, screen, site):
    page.goto((site / "README.html").as_uri())
    for words, wanted in (
        ("latency", {"index.html", "docs", "notebooks"}),
        ("--ours", {"data.html", "docs"}),
        ("7.365", {"index.html", "claims.html"}),
        ("214", {"index.html", "claims.html"}),
    ):
        found = search(page, screen, words).locator("a")
        links = found.evaluate_all("all => all.map((a) => a.getAttribute('href'))")
        assert wanted <= {link.split("#")[0].split("/")[0] for link in links}, words

    page.locator("#search-results a[href^='index.html']").first.click()
    expect(page.locator("details[open] .highlighted").first).to_have_text("214")


@pytest.fixture
def served(site):
    """The site's address on a server, below the root as on a project's hosted pages."""
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.mark.parametrize("screen", ["desktop"])
def test_from_a_server_search_shows_excerpts(page, screen, served):
    page.goto(served + "README.html")
    found = search(page, screen, "perftest")
    expect(found.locator(".context .highlighted").first).to_contain_text("perftest")


def test_the_stepper_and_the_explorer_work(page, site):
    page.goto((site / "notebooks/14-explorer.html").as_uri())
    stepper, explorer = (page.locator(f"netsm4-{name}").first for name in ("stepper", "explorer"))
    expect(stepper.locator(".group.ciphertext")).to_have_count(0)
    stepper.get_by_role("button", name="End").click()
    expect(stepper.locator(".group.ciphertext")).to_have_count(2)

    rate = explorer.locator("table tr").nth(1).locator("td").nth(2)
    explorer.get_by_role("slider", name="loop ports").fill("1")
    on_one_port = float(rate.inner_text())
    explorer.get_by_role("slider", name="loop ports").fill("10")
    assert float(rate.inner_text()) == pytest.approx(10 * on_one_port, rel=0.01)
    assert overflow(page) <= 0

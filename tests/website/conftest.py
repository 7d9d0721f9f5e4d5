"""The whole site, built once, and a real browser at a phone's and a desktop's width."""

import shutil
from urllib.parse import urlsplit

import pytest

from netsm4.analysis import analyze, read_evidence
from netsm4.course.design_figures import with_design_figures
from netsm4.website.building import build_site

SCREENS = {"phone": {"width": 360, "height": 740}, "desktop": {"width": 1366, "height": 768}}
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
PATIENCE = 120_000  # ms, for a crowded machine


@pytest.fixture(scope="session")
def results(common_folder):
    """What test_documents.py has reproduced or, where it has not run, the report alone."""
    folder = common_folder / "results"
    if not (folder / "index.html").exists():
        with_design_figures(analyze(read_evidence())).save(folder)
    return folder


@pytest.fixture(scope="session")
def site(results):
    """The site, in which no link may lead nowhere."""
    assert build_site(results, results.with_name("site")).warnings == []
    return results.with_name("site")


# Playwright keeps an event loop in this thread, which must be gone before other files' tests.
@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs the extra 'test'")
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        pytest.skip(f"needs one of {', '.join(BROWSERS)} on the PATH")
    api.expect.set_options(timeout=PATIENCE)
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(params=SCREENS)
def screen(request):
    return request.param


@pytest.fixture
def page(browser, screen):
    """A tab that reaches only files and loopback. Asking for more fails the test."""
    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    def is_outside(url):
        return urlsplit(url).hostname not in (None, "127.0.0.1")

    with browser.new_context(viewport=SCREENS[screen], has_touch=screen == "phone") as context:
        context.set_default_timeout(PATIENCE)
        context.route(is_outside, refuse)
        yield context.new_page()
    assert outside == []

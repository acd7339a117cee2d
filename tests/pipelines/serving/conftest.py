import shutil

import pytest
from helpers import written
from served import OTHER, PDF, Running

from nsqa.pipelines.serving import shelf
from nsqa.pipelines.serving.app import make_app
from nsqa.pipelines.serving.service import Service


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A library: a PDF, a text and a damaged file. Each request sees its changes."""
    monkeypatch.setattr(shelf, "REST", 0)
    written(tmp_path / "papers/bees.pdf", PDF)
    written(tmp_path / "papers/other.txt", OTHER["context"])
    return written(tmp_path / "papers/torn.pdf", "?").parent


@pytest.fixture
def start(trained):
    """Starts services with the sample's reader, and stops them after the test."""
    started = []

    def start(*paths, token=None, port=0, run="run-001", workspace=trained.workspace):
        started.append(Running(make_app(Service(workspace, run, paths=paths), token), port))
        return started[-1]

    yield start
    for service in started:
        service.stop()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the path")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def visit(start, browser):
    """Opens a service's page, which must neither throw nor call another host."""
    pages, faults = [], []

    def visit(service, **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", faults.append)
        own = (service.address, f"blob:{service.address}")
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(service.address)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults

"""The page, in real Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from aal.storage.workspace import Workspace
from tests.browsing import settled

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def program():
    def find(*names):
        if not (found := next(filter(None, (shutil.which(name) for name in names)), None)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]} on the PATH")
        return found

    return find


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium-headless-shell", "chromium", "chromium-browser"), args=QUIET
        )


@pytest.fixture
def visit(browser):
    """Return a function that opens an address in a browser of its own."""
    contexts, errors = [], []

    def open_page(url, **options):
        contexts.append(context := browser.new_context(**options))
        context.on("weberror", lambda error: errors.append(error.error))
        context.set_default_timeout(20_000)
        page = context.new_page()
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def start(visit, project):
    def open_page(*words, **options):
        server = project(*words, **options)
        return settled(visit(server.url)), server

    return open_page


@pytest.fixture
def stored(tmp_path):
    return lambda: list(Workspace.open(tmp_path / "w").log.answered.values())


@pytest.fixture
def labels(tmp_path):
    return lambda: Workspace.open(tmp_path / "w").log.labels.of_each_item()

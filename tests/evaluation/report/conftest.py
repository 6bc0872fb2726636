import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from evaluation.report import write_report
from tasks.load import load_tasks
from tests.support.rich_run import rich_run

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def rich(tmp_path_factory):
    run = rich_run(folder := tmp_path_factory.mktemp("rich"))
    write_report(run, tasks=load_tasks(str(folder / "tasks.json")))
    return run


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page = browser.new_page(offline=True)
    page.errors, page.urls = [], []
    page.on("console", lambda message: message.type in ("error", "warning") and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("request", lambda request: page.urls.append(request.url))
    yield page
    page.close()

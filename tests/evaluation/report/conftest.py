import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from evaluation.report import write_report
from tasks.load import load_tasks
from tests.support.rich_run import rich_run

expect.set_options(timeout=60_000)

# The page unpacks a trace, fills what was unfolded and draws a chart some time after it is asked to. Here it takes
# longer, so that a test which reads without waiting fails every time, and not only on a busy machine.
LAGGING = """
const later = (callback) => (...given) => setTimeout(callback, 250, ...given);

const text = Response.prototype.text;
Response.prototype.text = function () {
  return text.call(this).then((value) => new Promise((resolve) => later(resolve)(value)));
};

HTMLDetailsElement.prototype.addEventListener = function (type, listener, options) {
  EventTarget.prototype.addEventListener.call(this, type, later(listener), options);
};

window.ResizeObserver = class extends ResizeObserver {
  constructor(callback) {
    super(later(callback));
  }
};
"""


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
    page.add_init_script(LAGGING)
    page.errors, page.urls = [], []
    page.on("console", lambda message: message.type in ("error", "warning") and page.errors.append(message.text))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.on("request", lambda request: page.urls.append(request.url))
    yield page
    page.close()

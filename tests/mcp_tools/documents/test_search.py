import json
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mcp_tools.backends import retry
from mcp_tools.core.cache import FolderCache
from mcp_tools.core.errors import SettingsError
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.toolbox import Toolbox
from tests.support.documents import save_pdf
from tests.support.tools import connect

KEY = "made-up-serper-key"
FOUND = {
    "answerBox": {"answer": "330 m", "title": "Eiffel Tower / Height"},
    "knowledgeGraph": {"title": "Eiffel Tower", "type": "Tower", "attributes": {"Opened": "1889"}},
    "organic": [
        {"title": "History", "link": "https://example.org/1", "snippet": "Built for a fair.", "date": "May 2, 2024"},
        {"title": "Tickets", "link": "https://example.org/2"},
    ],
}


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "corpus"
    (folder / "old").mkdir(parents=True)
    (folder / "ferry.md").write_text("# Harbour ferry\nThe ferry leaves at nine. Bicycles travel free.")
    (folder / "old" / "bus.txt").write_text("The bus meets the ferry. Its café is closed.")
    (folder / "train.txt").write_text("高速铁路的票价是五百元。", "utf-8")
    (folder / "fares.csv").write_text("stop,fare\n" + "".join(f"stop{number},{number}\n" for number in range(300)))
    save_pdf(folder / "rules.pdf", ["Preface"], ["Dogs need a muzzle."])
    return folder


def sources(text):
    return re.findall(r"^Source: (.*)$", text, re.MULTILINE)


async def test_a_folder_gives_numbered_passages_best_first(tmp_path, corpus):
    async with connect(tmp_path, search=str(corpus)) as tools:
        text = await tools.text("GoogleSearch", query="Can a bicycle go on the ferry?", k=2)
        row = await tools.text("GoogleSearch", query="stop250")
        assert await tools.text("GoogleSearch", query="zeppelin") == "No results found."
        assert "query must have" in await tools.error("GoogleSearch", query=" ")
    assert text.startswith("1 - Harbour ferry: # Harbour ferry\nThe ferry leaves at nine.")
    assert len(sources(text)) == 2
    assert row.startswith("1 - fares: stop,fare\nstop")
    assert "stop250,250" in row


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("dog", ["rules.pdf, Page 2 of 2"]),
        ("CAFE", ["old/bus.txt"]),
        ("铁路票价", ["train.txt"]),
        ('muzzle" OR (NEAR* -x site:y ^', ["rules.pdf, Page 2 of 2"]),
        ('"meets the ferry"', ["old/bus.txt", "ferry.md"]),
        ("?!", []),
    ],
)
async def test_queries(tmp_path, corpus, query, found):
    async with connect(tmp_path, search=str(corpus)) as tools:
        assert sources(await tools.text("GoogleSearch", query=query)) == found


async def test_a_folder_leaves_out_what_is_hidden_outside_or_unreadable(tmp_path, corpus, caplog):
    for path in (corpus / ".notes", tmp_path / "answers.txt", corpus / "broken.pdf"):
        path.write_text("dogs")
    (corpus / "link.txt").symlink_to(tmp_path / "answers.txt")
    async with connect(tmp_path, search=str(corpus)) as tools:
        assert sources(await tools.text("GoogleSearch", query="dogs")) == ["rules.pdf, Page 2 of 2"]
    assert "leaves out broken.pdf" in caplog.text


async def test_a_corpus_with_nothing_to_read_is_not_the_callers_fault(tmp_path):
    (tmp_path / "broken.pdf").write_text("dogs")
    async with connect(tmp_path, corpus=tmp_path) as tools:
        assert (await tools.call("GoogleSearch", query="dogs")).error == "backend"


async def test_a_tasks_own_corpus_comes_first_and_counts_by_its_contents(tmp_path, corpus):
    cache = FolderCache()

    async def search(own):
        async with connect(tmp_path, corpus=own, cache=cache, search=str(corpus)) as tools:
            outcome = await tools.call("GoogleSearch", query="bicycles")
        return sources(outcome.text), outcome.cached

    copy = shutil.copytree(corpus, tmp_path / "copy")
    assert await search(corpus) == (["ferry.md"], False)
    assert await search(copy) == (["ferry.md"], True)
    (copy / "ferry.md").write_text("Closed.")
    assert await search(copy) == ([], False)


def test_a_folders_backend_name_follows_its_contents_and_not_its_path(tmp_path, corpus):
    def name(folder):
        return Toolbox(ToolSettings(search=str(folder))).backends["GoogleSearch"]

    copy = shutil.copytree(corpus, tmp_path / "copy")
    assert name(copy) == name(corpus)
    (copy / "ferry.md").write_text("Closed.")
    assert name(copy) != name(corpus)


def test_nothing_is_searched_unasked(tmp_path):
    assert "SERPER_API_KEY" in Toolbox(ToolSettings()).unavailable["GoogleSearch"]
    for search, remedy in (("serper", "needs a key"), ("bing", "Write serper, ddgs"), (str(tmp_path), "no files")):
        with pytest.raises(SettingsError, match=remedy):
            Toolbox(ToolSettings(search=search))


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append((self.path, self.headers["X-API-KEY"], body))
        status, reply = self.server.replies.pop(0)
        data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.requests, server.replies, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def serper(service, monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", KEY)
    monkeypatch.setenv("SERPER_URL", service.url)
    return service


async def test_serper_is_retried_and_an_equal_search_runs_once(tmp_path, serper):
    serper.replies = [(429, {"message": "Too many requests"}), (200, FOUND)]
    async with connect(tmp_path) as tools:
        texts = [await tools.text("GoogleSearch", query="Eiffel height", k=3) for _ in range(2)]
    assert texts == 2 * [
        "1 - Answer box: 330 m\n\n2 - Eiffel Tower knowledge graph: Tower; Opened: 1889\n\n"
        "3 - History: May 2, 2024 - Built for a fair.\nSource: https://example.org/1"
    ]
    sent = [(path, key, json.loads(body)) for path, key, body in serper.requests]
    assert sent == 2 * [("/search", KEY, {"q": "Eiffel height", "num": 10})]


async def test_more_than_ten_results_come_in_pages_that_a_free_key_may_ask_for(tmp_path, serper):
    pages = [{"title": str(number), "link": f"https://example.org/{number}"} for number in range(19)]
    serper.replies = [(200, {"organic": pages[:10]}), (200, {"organic": pages[9:]})]
    async with connect(tmp_path) as tools:
        text = await tools.text("GoogleSearch", query="towers", k=15)
    assert sources(text) == [page["link"] for page in pages[:15]]
    sent = [json.loads(body) for _, _, body in serper.requests]
    assert sent == [{"q": "towers", "num": 10}, {"q": "towers", "num": 10, "page": 2}]


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([(403, {"message": f"Unauthorized: {KEY}"})], "403"),
        ([(400, {"message": "Not enough credits"})], "Not enough credits"),
        ([(503, "down")] * retry.ATTEMPTS, "503"),
        ([(200, "<html>Sign in to the network</html>")], "cannot be read"),
        ([(200, {"message": "hello"})], "cannot be read"),
    ],
)
async def test_a_failure_of_serper_is_the_backends(tmp_path, serper, replies, cause):
    serper.replies = list(replies)
    async with connect(tmp_path) as tools:
        outcome = await tools.call("GoogleSearch", query="Eiffel")
    assert (outcome.error, len(serper.requests)) == ("backend", len(replies))
    assert cause in outcome.text
    assert KEY not in outcome.text


PAGE = '<div class="result__body"><h2>Tower</h2><a href="https://example.org/1">It is 330 m high.</a></div>'


@pytest.mark.parametrize(
    ("replies", "text", "error"),
    [
        ([(200, PAGE)], "1 - Tower: It is 330 m high.\nSource: https://example.org/1", None),
        ([(200, "<p>Nothing</p>"), (200, PAGE)], "No results found.", None),
        ([(403, "Refused")] * 2, "ddgs did not answer", "backend"),
    ],
    ids=["found", "nothing", "refused"],
)
async def test_ddgs(tmp_path, service, monkeypatch, replies, text, error):
    engines = pytest.importorskip("ddgs.engines").ENGINES
    # The library's own client and parser, with this server as its only engine.
    engine = type("Loopback", (engines["text"]["duckduckgo"],), {"search_url": service.url})
    monkeypatch.setitem(engines, "text", {"duckduckgo": engine})
    monkeypatch.delenv("DDGS_PROXY", raising=False)
    monkeypatch.setattr(retry, "ATTEMPTS", 1)
    service.replies = list(replies)
    async with connect(tmp_path, search="ddgs") as tools:
        outcome = await tools.call("GoogleSearch", query="Eiffel")
    assert outcome.text.startswith(text)
    assert outcome.error == error
    assert "q=Eiffel" in service.requests[0][2]

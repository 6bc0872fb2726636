"""`--watch`: serves a run's report on loopback, from a thread that works only while a page is open."""

import asyncio
import os
import socket
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import uvicorn
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from evaluation.records.folder import ROUNDS, WORKSPACE
from evaluation.records.in_flight import IN_FLIGHT
from evaluation.report.live import LiveReport
from evaluation.report.packs import FOLDER, as_pack
from evaluation.report.page import live_page
from harnesses.storage.run_folder import RunFolder, is_being_written
from mcp_tools.core.paths import is_file_inside
from tasks.errors import InputError

PAUSE = 1.0
"""Between a page's updates. The server does the waiting, since a browser slows the timers of a hidden tab."""
LAST_WORD_SECONDS = 3.0
HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@contextmanager
def listening(port: int) -> Iterator[Callable[[Path], str]]:
    """Takes the port, or any for 0, before a run spends anything. What it yields serves a folder, and says where."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "there is no such port"
        raise InputError(f"--watch cannot listen on port {port}: {cause}. Choose another.") from None
    with listener, ExitStack() as served:
        yield lambda folder: served.enter_context(_serving(folder, listener))


@contextmanager
def _serving(folder: Path, listener: socket.socket) -> Iterator[str]:
    """Yields the address. Before it ends, a page that is open is told how the run stands."""
    site = _Site(folder)
    config = uvicorn.Config(site.app(), log_config=None, ws="none", lifespan="off", timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    (thread := threading.Thread(target=server.run, args=([listener],), daemon=True)).start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
    finally:
        site.closing = True
        if time.monotonic() - site.last_asked < PAUSE + LAST_WORD_SECONDS:
            site.told.wait(LAST_WORD_SECONDS)
        server.should_exit = True
        thread.join()
        with suppress(OSError):
            (folder / IN_FLIGHT).rmdir()


class _Site:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._report = LiveReport(folder)
        self.closing = False
        self.last_asked = -float("inf")
        self.told = threading.Event()

    def app(self) -> Starlette:
        routes = [
            Route("/", self._page),
            Route("/report.html", self._page),
            Route("/live/news", self._news),
            Route("/live/trial/{line:int}", self._trial),
            Route("/live/in-flight/{name}", self._in_flight),
            Route("/{path:path}", self._file),
        ]
        failures = dict.fromkeys((InputError, OSError), lambda _, error: PlainTextResponse(str(error), 503))
        return Starlette(
            routes=routes, middleware=[Middleware(BaseHTTPMiddleware, _guard)], exception_handlers=failures
        )

    def _look(self) -> bool:
        """Whether the run is going on."""
        if running := is_being_written(self._folder):
            with suppress(OSError):  # A reader who may not write there sees no trials in flight.
                (self._folder / IN_FLIGHT).mkdir(exist_ok=True)
        self._report.renew(running=running)
        return running

    async def _page(self, _: Request) -> Response:
        self._look()
        self.last_asked = time.monotonic()
        return HTMLResponse(live_page(self._report.data))

    async def _news(self, request: Request) -> Response:
        self.last_asked = asked = time.monotonic()
        while not self.closing and "now" not in request.query_params and time.monotonic() < asked + PAUSE:
            await asyncio.sleep(PAUSE / 10)
        last, running, report = self.closing, self._look(), self._report
        spent = RunFolder(self._folder).spent()
        news = to_json({**report.progress(running=running), "spent": spent, "version": report.version, "last": last})
        data = b"null" if request.query_params.get("version") == report.version else report.data
        self.last_asked = time.monotonic()
        if last:
            self.told.set()
        return Response(b"[%b,%b]" % (news, data), media_type="application/json")

    async def _trial(self, request: Request) -> Response:
        try:
            return Response(as_pack(self._report.trace(request.path_params["line"])), media_type="text/javascript")
        except IndexError:
            return PlainTextResponse("There is no such trial.", 404)

    async def _in_flight(self, request: Request) -> Response:
        copy = self._folder / IN_FLIGHT / f"{request.path_params['name']}.jsonl"
        return Response(to_json(self._report.trace_so_far(copy)), media_type="application/json")

    async def _file(self, request: Request) -> Response:
        """Only what the page shows: its packs, and the files that trials worked on."""
        path = self._folder / request.path_params["path"]
        if is_file_inside(path, self._folder):
            top, *rest = path.resolve().relative_to(self._folder.resolve()).parts
            if top == FOLDER or (top == "trials" and {WORKSPACE, ROUNDS}.intersection(rest[:-1])):
                # An agent's page must not run as this site. A browser shows no PDF in a sandbox.
                confined = {"Content-Security-Policy": "sandbox; default-src 'none'; media-src 'self'"}
                return FileResponse(path, headers=None if path.suffix == ".pdf" else confined)
        return PlainTextResponse("The report has no such file.", 404)


async def _guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """Another site may link to the page, and gets nothing else. The port is free, for a tunnel's sake."""
    host, header = request.headers.get("host", ""), request.headers.get
    is_link = header("sec-fetch-dest") == "document" and request.url.path == "/"
    if (
        host.partition(":")[0] not in ("127.0.0.1", "localhost")
        or header("origin", f"http://{host}") != f"http://{host}"
        or (header("sec-fetch-site", "none") not in ("none", "same-origin") and not is_link)
    ):
        return PlainTextResponse("The report is served only to its own page.", 403)
    response = await answer(request)
    response.headers.update(HEADERS)
    return response

"""A script that takes pictures of a web page, screen by screen. It runs confined, with only the standard library.

It answers the browser's requests itself, over the DevTools protocol. So the page is on a site that consists of the
workspace: its modules and data load, and the browser refuses it every `file:` address.
"""

import json
import mimetypes
import os
import sys
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from math import ceil
from pathlib import Path
from socket import socketpair
from typing import Any
from urllib.parse import quote, unquote, urlsplit

_HOST = "workspace.invalid"
_WIDTH, _MAX_WIDTH, _HEIGHT_TO_WIDTH = 1280, 5120, 0.75
_MAX_SCREENS = 30
_SCRIPT_SECONDS = 1.2
"""For what scripts draw after loading. Chart libraries animate for about a second."""
_FLAGS = """
    --headless --remote-debugging-pipe --no-sandbox --no-zygote --no-first-run --disable-gpu --disable-dev-shm-usage
    --disable-extensions --disable-background-networking --disable-component-update --disable-site-isolation-trials
    --hide-scrollbars --mute-audio --force-prefers-reduced-motion
"""
_SCROLL = """(async () => {
    scrollTo({left: 0, top: %d, behavior: "instant"});
    await document.fonts.ready;
    await new Promise(done => requestAnimationFrame(() => setTimeout(done, 150)));
    for (const animation of document.getAnimations()) try { animation.finish() } catch {}
})()"""


class _Browser:
    def __init__(self, program: Path, site: Path) -> None:
        self.unreachable: set[str] = set()
        self.loaded = False
        self._site = site
        self._numbers = count(1)
        self._session: dict[str, str] = {}
        self._channel, theirs = socketpair()
        os.posix_spawn(
            program,
            [str(program), *_FLAGS.split(), f"--user-data-dir={Path.home() / 'profile'}", "about:blank"],
            os.environ,
            file_actions=[(os.POSIX_SPAWN_DUP2, theirs.fileno(), descriptor) for descriptor in (3, 4)],
        )
        theirs.close()
        self._messages = self._receive()
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Inspector", "Fetch"):
            self.call(f"{domain}.enable")

    def call(self, method: str, **parameters: object) -> Any:
        """Its result. Events are handled while it is awaited."""
        number = self._send(method, **parameters)
        for message in self._messages:
            if message.get("id") == number:
                return message.get("result") or {}
            self._handle(message.get("method"), message.get("params"))
        sys.exit("the browser closed")

    def wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            time.sleep(0.02)
            self.call("Runtime.evaluate", expression="0")

    def resize(self, width: int) -> tuple[int, int]:
        """The size of the whole page in a window of this width."""
        height = int(width * _HEIGHT_TO_WIDTH)
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        return int(size["width"]), int(size["height"])

    def _send(self, method: str, **parameters: object) -> int:
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": parameters, **self._session}
        self._channel.sendall(json.dumps(message).encode() + b"\0")
        return number

    def _receive(self) -> Iterator[Any]:
        rest = b""
        while chunk := self._channel.recv(1 << 20):
            *whole, rest = (rest + chunk).split(b"\0")
            yield from map(json.loads, whole)

    def _handle(self, event: str | None, details: Any) -> None:
        if event == "Fetch.requestPaused":
            self._serve(details)
        elif event == "Page.javascriptDialogOpening":
            self._send("Page.handleJavaScriptDialog", accept=True)
        elif event == "Page.loadEventFired":
            self.loaded = True
        elif event == "Inspector.targetCrashed":
            sys.exit("the page crashed")

    def _serve(self, details: Any) -> None:
        address = urlsplit(details["request"]["url"])
        answer: dict[str, object] = {"responseCode": 404, "body": ""}
        if address.hostname == _HOST:
            with suppress(OSError, ValueError, RuntimeError):
                file = (self._site / unquote(address.path).lstrip("/")).resolve()
                if file.is_relative_to(self._site) and file.is_file():
                    answer = _response(file)
        elif address.hostname:
            self.unreachable.add(address.hostname)
        self._send("Fetch.fulfillRequest", requestId=details["requestId"], **answer)


def _response(file: Path) -> dict[str, object]:
    content = file.read_bytes()
    kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
    with suppress(UnicodeDecodeError):
        content.decode()
        kind += "; charset=utf-8"  # As a browser assumes of a file on disk, but not of one from a server.
    headers = [{"name": "Content-Type", "value": kind}]
    return {"responseCode": 200, "responseHeaders": headers, "body": b64encode(content).decode()}


def main(program: Path, site: Path, page: Path, out: Path) -> None:
    browser = _Browser(program, site)
    browser.resize(_WIDTH)
    print("started", flush=True)
    browser.loaded = False
    browser.call("Page.navigate", url=f"https://{_HOST}/{quote(bytes(page.relative_to(site)))}")
    while not browser.loaded:
        browser.wait(0.05)
    browser.wait(_SCRIPT_SECONDS)
    # A poster of a fixed width gets a window that holds it.
    width = min(max(_WIDTH, browser.resize(_WIDTH)[0]), _MAX_WIDTH)
    step = int(width * _HEIGHT_TO_WIDTH)
    # A page as high as its window often has a margin too, which is not worth another picture.
    screens = max(1, ceil((browser.resize(width)[1] - 24) / step))
    for index in range(min(screens, _MAX_SCREENS)):
        browser.call("Runtime.evaluate", expression=_SCROLL % (index * step), awaitPromise=True)
        (out / f"{index:03}.png").write_bytes(b64decode(browser.call("Page.captureScreenshot")["data"]))
    notes = []
    if width > _WIDTH:
        notes.append(f"The page is wider than a window of {_WIDTH} pixels, and is drawn {width} wide.")
    if screens > _MAX_SCREENS:
        notes.append(f"Only the first {_MAX_SCREENS} of its {screens} screens are drawn.")
    if hosts := ", ".join(sorted(browser.unreachable)[:5]):
        notes.append(f"It is drawn with no network, so what it loads from {hosts} is missing from the pictures.")
    (out / "note.txt").write_text(" ".join(notes), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

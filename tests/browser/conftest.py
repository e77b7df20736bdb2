import atexit
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.tracing import free_port

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)
LAUNCHER = [sys.executable, "-P", str(Path(__file__).with_name("launcher.py"))]


@dataclass
class Server:
    url: str
    port: int
    pid: int
    written: Path | None  # a list of the files that it has opened for writing


@cache
def _launcher():
    launcher = subprocess.Popen(LAUNCHER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(launcher.communicate)
    return launcher


def _launch(**request):
    line = json.dumps(request, default=str)
    if sys.platform != "linux":  # elsewhere a fork is unsafe, or there is none
        return psutil.Popen([*LAUNCHER, line])
    print(line, file=_launcher().stdin, flush=True)
    return psutil.Process(int(_launcher().stdout.readline()))


@contextmanager
def serving(folder, flags=(), written=None):
    port = free_port()
    process = _launch(
        folder=folder,
        environment=os.environ | {"VOCAL_COACH_HOME": str(folder / "home")},
        arguments=["--no-browser", "--port", str(port), *flags],
        written=written,
    )
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.is_running(), "the server stopped"
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", port, process.pid, written)
    finally:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            process.wait(30)


@pytest.fixture(scope="session")
def server(tmp_path_factory, provider_server, mirror_server):
    """For tests that store nothing."""
    folder = tmp_path_factory.mktemp("server")
    with serving(folder, written=folder / "written") as running:
        yield running


@pytest.fixture
def own_server(tmp_path):
    """Starts a server with an empty home, for a test that stores things or needs flags."""
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(serving(tmp_path, flags))


@pytest.fixture(scope="session")
def microphone_file(tmp_path_factory, synthetic_take):
    """Chromium reads it each time that the microphone is opened."""
    return Path(shutil.copy(synthetic_take, tmp_path_factory.mktemp("microphone")))


@pytest.fixture
def own_microphone(microphone_file, synthetic_take):
    """For a test to write its own singing to."""
    yield microphone_file
    shutil.copy(synthetic_take, microphone_file)


@pytest.fixture(scope="session")
def browser(missing, microphone_file):
    # The whole browser builds a window and its toolbars for every visitor; the shell does not.
    found = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    path = os.environ.get("VOCAL_COACH_CHROMIUM") or found
    flags = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-gpu",  # with no GPU, emulating one is slower than drawing directly
        # No page lives long enough to repay the optimising compilers or the collector.
        "--js-flags=--max-opt=1 --min-semi-space-size=64 --initial-old-space-size=256",
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",  # the shell has no prompt, and refuses without this
        f"--use-file-for-fake-audio-capture={microphone_file}",
    ]
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=path, args=flags)
        except Error:
            missing("no Chromium: put it on PATH, or name it in VOCAL_COACH_CHROMIUM")
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, server):
    """Opens a page as a new visitor. No page may throw, or ask anything of another host."""
    contexts, problems = [], []

    def open_page(url=server.url, script="", **options):
        def watch(request):
            own = "/".join(url.split("/")[:3]) if url.startswith("http") else "file:"
            if not request.url.startswith((own, "blob:", "data:")):
                problems.append(request.url)

        contexts.append(
            browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options)
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", problems.append)
        page.on("request", watch)
        page.add_init_script(script)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []

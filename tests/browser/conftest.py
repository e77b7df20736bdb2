import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect, sync_playwright

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)

# Logs each file that the server opens for writing. Streamlit collects garbage after every run of
# a page, a quarter of the server's time, so what survives one collection is not walked again.
SERVER = """
import gc, os, stat, sys
from app.cli import main

log = open(sys.argv.pop(1), "w", buffering=1)
def audit(event, arguments):
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and arguments[0] != os.devnull:
        opened = arguments[0]  # a worker process is started through a pipe
        if not (isinstance(opened, int) and stat.S_ISFIFO(os.fstat(opened).st_mode)):
            print(opened, file=log)
sys.addaudithook(audit)
gc.callbacks.append(lambda at, info: (at, info["generation"]) == ("stop", 2) and gc.freeze())
main()
"""


@dataclass
class Server:
    url: str
    port: int
    pid: int
    written: Path


@contextmanager
def serving(folder, flags=(), python_flags=()):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [folder / "written", "--no-browser", "--port", str(port), *flags]
    process = subprocess.Popen(
        [sys.executable, *python_flags, "-c", SERVER, *arguments],
        cwd=folder,
        env=os.environ | {"VOCAL_COACH_HOME": str(folder / "home")},
    )
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None, "the server stopped"
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", port, process.pid, folder / "written")
    finally:
        process.terminate()
        process.wait(30)


@pytest.fixture(scope="session")
def server(tmp_path_factory, provider_server, mirror_server):
    # -B, since a test expects this server to write no file at all.
    with serving(tmp_path_factory.mktemp("server"), python_flags=["-B"]) as running:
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

"""Debian's Firefox and WebKitGTK, which Playwright cannot drive, behind the same three calls."""

import json
import os
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import websocket
from selenium import webdriver

PATIENCE_S = 90
_FIREFOX_PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "media.cubeb.force_mock_context": True,  # a speaker, on a machine that has none
}


def until(look, what):
    ends_s = time.monotonic() + PATIENCE_S
    while not (found := look()):
        assert time.monotonic() < ends_s, f"waited in vain for {what}"
        time.sleep(0.2)
    return found


@contextmanager
def _running(*command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def _click_at(x, y):
    steps = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
    steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
    return [{"type": "pointer", "id": "mouse", "actions": steps}]


class _Firefox:
    """Over WebDriver BiDi, which Firefox speaks itself: Debian has no geckodriver."""

    def __init__(self, socket):
        self._socket, self._ids = socket, count(1)
        self._ask("session.new", capabilities={})
        self._tab = self._ask("browsingContext.getTree")["contexts"][0]["context"]

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        code = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        target = {"context": self._tab}
        done = self._ask("script.evaluate", expression=code, target=target, awaitPromise=True)
        assert done["type"] == "success", done["exceptionDetails"]["text"]
        return json.loads(done["result"]["value"])

    def click(self, x, y):
        self._ask("input.performActions", context=self._tab, actions=_click_at(x, y))


class _WebKit:
    def __init__(self, driver):
        self._driver, self.open = driver, driver.get

    def evaluate(self, expression):
        return self._driver.execute_script(f"return {expression}")

    def click(self, x, y):
        self._driver.execute("actions", {"actions": _click_at(x, y)})


@contextmanager
def firefox(folder, missing):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        missing("no Firefox: put firefox-esr or firefox on PATH")
    lines = (f"user_pref({json.dumps(each)[1:-1]});" for each in _FIREFOX_PREFERENCES.items())
    (folder / "user.js").write_text("\n".join(lines))
    flags = ["--headless", "--profile", folder, "--remote-debugging-port", "0"]
    with _running(program, *flags, env=os.environ | {"HOME": str(folder)}):
        told = folder / "WebDriverBiDiServer.json"
        port = json.loads(until(lambda: told.exists() and told.read_text(), "Firefox"))["ws_port"]
        address = f"ws://127.0.0.1:{port}/session"
        socket = websocket.create_connection(address, PATIENCE_S, suppress_origin=True)
        try:
            yield _Firefox(socket)
        finally:
            socket.close()


@contextmanager
def webkit(folder, missing):
    program = next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"), None)
    if not (program and (driver_path := shutil.which("WebKitWebDriver")) and shutil.which("Xvfb")):
        missing("no WebKitGTK: install Debian's webkit2gtk-driver and xvfb")
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(program)
    for flag in ("--automation", "--enable-mock-capture-devices=true", "--geometry=1280x900"):
        options.add_argument(flag)
    with ExitStack() as stack:
        screen = _running("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE)
        display = int(stack.enter_context(screen).stdout.readline())
        given = {"DISPLAY": f":{display}", "HOME": str(folder)}
        given["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"  # with no GPU, emulating one is slower
        service = webdriver.WebKitGTKService(driver_path, env=os.environ | given)
        yield _WebKit(stack.enter_context(webdriver.WebKitGTK(options, service)))

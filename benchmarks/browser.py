"""What the benchmarks that drive the app in Chromium share."""

import shutil
import socket

from playwright.sync_api import Browser, Playwright


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def chromium(driver: Playwright, *flags: str) -> Browser:
    return driver.chromium.launch(
        executable_path=shutil.which("chromium-headless-shell") or shutil.which("chromium"),
        args=["--disable-background-networking", "--disable-gpu", *flags],
    )

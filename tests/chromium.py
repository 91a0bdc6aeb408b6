"""The browser of the browser tests. `python -m tests.chromium` installs one if there is none."""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright

NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
ADVICE = (
    "The browser tests need Chromium or Chrome on PATH. Install it with `sudo apt install chromium`, "
    "`sudo dnf install chromium` or `brew install --cask google-chrome`."
)


def find_chromium(playwright):
    return next(filter(None, map(shutil.which, (*NAMES, playwright.chromium.executable_path))), None)


def installers():
    if os.geteuid() == 0 and shutil.which("apt-get"):
        yield ["sh", "-c", "apt-get update && apt-get install -y --no-install-recommends chromium"]
    yield [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]


def main():
    with sync_playwright() as playwright:
        for installer in installers():
            if not find_chromium(playwright):
                subprocess.call(installer, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})
        print(find_chromium(playwright) or sys.exit(ADVICE))


if __name__ == "__main__":
    main()

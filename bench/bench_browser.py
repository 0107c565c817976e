"""flaky-check on the example shop.

To compare with Playwright, set PLAYWRIGHT to the folder of the playwright-core package. It drives
the same headless shell as jostle does, and also a full Chromium if CHROMIUM names one.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from harness import JOSTLE, ROOT, measure, show, show_ratio

RUNS = 15
SHOP = ROOT / "examples/shop"


def run_against(url: str, folder: Path) -> None:
    # The last test is left out: it spends its time waiting for an animation.
    text = (SHOP / "sound.txt").read_text().partition("# Test: Basket")[0]
    (folder / "suite.txt").write_text(text)
    check = [JOSTLE, "flaky-check", "suite.txt", "--base-url", url, "--delay", "0", "--runs"]
    ours = measure([*check, str(RUNS)], folder, exits=(0,))
    each = f"{500 * ours.wall / RUNS:.0f} ms, {500 * ours.cpu / RUNS:.0f} ms of CPU"
    show("one run of a test of 6 to 8 steps", each)

    playwright = os.environ.get("PLAYWRIGHT")
    if not playwright:
        loop = f'for i in $(seq {RUNS}); do "$@" || exit; done'
        again = measure(["sh", "-c", loop, "sh", *check, "1"], folder, exits=(0,))
        show_ratio("against jostle started anew for each round", ours.wall, again.wall)
        return
    shell = shutil.which("chromium-headless-shell")
    for what, browser, fresh, target in (
        ("a new context for each run", shell, "context", "2x"),
        ("a new headless shell for each run", shell, "browser", "5x"),
        ("a new full Chromium for each run", os.environ.get("CHROMIUM"), "browser", "5x"),
    ):
        if browser:
            script = ["node", str(ROOT / "bench/browser-playwright.cjs"), playwright, browser]
            theirs = measure([*script, url, str(RUNS), fresh], folder, exits=(0,))
            show_ratio(f"against Playwright, {what}", ours.wall, theirs.wall, target)


def run(folder: Path) -> None:
    command = [sys.executable, str(SHOP / "server.py"), "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            run_against(server.stdout.readline().strip(), folder)
        finally:
            server.kill()

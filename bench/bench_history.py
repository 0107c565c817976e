"""`jostle analyze` and `jostle history` on generated JUnit, against unflake or else a baseline.

UNFLAKE is the command of unflake. The baseline does what that does at the least: it parses each
file with ElementTree and lists each test's outcomes.
"""

import json
import os
import random
import shlex
import sys
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from harness import JOSTLE, Cost, measure, show, show_ratio

TESTS = 10_000
FLAKES = 100
REGRESSIONS = 10
FAILURE = '<failure message="expected 3 but got 2">at CartTest.java:12</failure></testcase>'


def baseline(files: list[str]) -> None:
    outcomes: dict[str, list[bool]] = {}
    for file in files:
        for case in ElementTree.parse(file).iter("testcase"):
            name = f"{case.get('classname')}::{case.get('name')}"
            outcomes.setdefault(name, []).append(case.find("failure") is None)
    print(sum(1 for seen in outcomes.values() if any(seen) and not all(seen)))


def write_runs(folder: Path, tests: int, runs: int) -> list[str]:
    chance = random.Random(1)
    starts = [
        f'<testcase classname="shop.module{i // 50}.CartTest" name="handles_case_{i}" '
        f'time="{chance.random():.3f}"'
        for i in range(tests)
    ]
    steady = "".join(f"{start}/>\n" for start in starts[FLAKES + REGRESSIONS :])
    names = [f"{tests}-{run:04}.xml" for run in range(runs)]
    for run, name in enumerate(names):
        failing = [chance.random() < 0.2 for _ in range(FLAKES)] + [run >= runs - 8] * REGRESSIONS
        cases = "".join(
            starts[i] + (f">{FAILURE}\n" if f else "/>\n") for i, f in enumerate(failing)
        )
        (folder / name).write_text(f'<testsuite name="shop">\n{cases}{steady}</testsuite>\n')
    return names


def best(command: list[str], folder: Path) -> Cost:
    return min((measure(command, folder) for _ in range(3)), key=lambda cost: cost.wall)


def peak_megabytes(command: list[str], folder: Path) -> float:
    """A child starts with its parent's peak, so this asks from a small process in between."""
    measure(["/usr/bin/time", "-q", "-f", "%M", "-o", "peak", *command], folder)
    return int((folder / "peak").read_text()) / 1024


def run(folder: Path) -> None:
    names = write_runs(folder, TESTS, 1000)
    million = [JOSTLE, "analyze", "--format", "json", *names[-100:]]
    ours = best(million, folder)
    found = json.loads(ours.output)["analysis"]
    assert len(found["flakyTests"]) + len(found["regressions"]) == FLAKES + REGRESSIONS

    unflake = os.environ.get("UNFLAKE")
    peer = [*shlex.split(unflake), "analyze"] if unflake else [sys.executable, __file__]
    theirs = best([*peer, *names[-100:]], folder)
    against = "unflake" if unflake else "ElementTree"
    show_ratio(f"analyze a million results, against {against}", ours.wall, theirs.wall, "5x")
    show_ratio("  the same in CPU time", ours.cpu, theirs.cpu)
    show("  memory", f"{peak_megabytes(million, folder):.0f} MB", "60 MB")
    tenfold = best([JOSTLE, "analyze", "--format", "json", *names], folder)
    growth = f"{tenfold.wall / ours.wall:.1f}x as long, {tenfold.cpu / ours.cpu:.1f}x the CPU time"
    show("analyze ten million", growth, "11x")

    added = measure([JOSTLE, "history", "add", *names], folder)
    size = (folder / ".jostle/history.sqlite").stat().st_size / 1e6
    show("history add ten million", f"{added.wall:.1f} s, {size:.0f} MB on disk")
    for label, flags in (("the latest 100 runs", []), ("all 1,000 runs", ["--window", "1000"])):
        cost = best([JOSTLE, "history", "show", *flags], folder)
        show(f"history show, {label}", f"{cost.wall:.2f} s, {cost.cpu:.2f} s of CPU", "1 s")

    for name in names:
        (folder / name).unlink()
    wide = [JOSTLE, "analyze", "--output", "wide.html", *write_runs(folder, 50_000, 100)]
    figures = f"{best(wide, folder).wall:.2f} s, {peak_megabytes(wide, folder):.0f} MB"
    show("an HTML report of 50,000 tests in 100 runs", figures, "60 MB")


if __name__ == "__main__":
    baseline(sys.argv[1:])

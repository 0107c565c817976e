"""Time to a named polluter, reruns against a shell loop, and what a trial costs jostle.

POLLUTION_PEER is the command of detect-test-pollution, if it is to be timed.
"""

import json
import os
import shlex
import statistics
from collections.abc import Callable
from pathlib import Path

from harness import JOSTLE, PYTEST, measure, show, show_ratio

VICTIM, POLLUTER = "test_16.py::test_31", "test_05.py::test_12"


def project(folder: Path, name: str, files: dict[str, str]) -> Path:
    path = folder / name
    path.mkdir()
    for file, text in files.items():
        (path / file).write_text(text)
    return path


def median_of(count: int, once: Callable[[], float]) -> float:
    return statistics.median(once() for _ in range(count))


def bisect_by_hand(path: Path, ids: list[str]) -> float:
    """detect-test-pollution's plan: collect, alone, all, a halving at a time, and the pair."""
    seconds = measure([PYTEST, "--collect-only"], path).wall + measure([PYTEST, VICTIM], path).wall
    suspects = [test for test in ids if test != VICTIM]
    seconds += measure([PYTEST, *suspects, VICTIM], path).wall
    while len(suspects) > 1:
        half = suspects[: len(suspects) // 2]
        seconds += measure([PYTEST, *half, VICTIM], path).wall
        suspects = half if POLLUTER in half else suspects[len(half) :]
    return seconds + measure([PYTEST, POLLUTER, VICTIM], path).wall


def polluter(folder: Path) -> None:
    bodies = {VICTIM: "assert not state.left", POLLUTER: "state.left = True"}
    files = {"state.py": "left = False\n"}
    ids = [f"test_{file:02}.py::test_{test}" for file in range(20) for test in range(50)]
    for test in ids:
        file, name = test.split("::")
        files.setdefault(file, "import state\n")
        files[file] += f"def {name}():\n    {bodies.get(test, 'pass')}\n"
    path = project(folder, "polluter", files)
    measure([PYTEST], path)

    def ours() -> float:
        cost = measure([JOSTLE, "investigate", VICTIM, "-f", "json", "--", PYTEST], path)
        assert json.loads(cost.output)["diagnoses"][0]["culprits"] == [POLLUTER]
        return cost.wall

    def peer() -> float:
        command = shlex.split(os.environ["POLLUTION_PEER"])
        cost = measure([*command, "--failing-test", VICTIM, "--tests", "."], path)
        assert POLLUTER in cost.output
        return cost.wall

    has_peer = "POLLUTION_PEER" in os.environ
    theirs = median_of(3, peer if has_peer else lambda: bisect_by_hand(path, ids))
    against = "detect-test-pollution" if has_peer else "plain bisection"
    show_ratio(f"one polluter in 1,000, against {against}", median_of(3, ours), theirs, "2x")


def reruns(folder: Path, name: str, work: str, target: str) -> None:
    test = f"""import os, socket, time
def test_work():
    with socket.create_server(("127.0.0.1", 47813)), open("busy", "x"):
        {work}
    os.remove("busy")
"""
    path = project(folder, name, {"test_work.py": test})
    measure([PYTEST], path, exits=(0,))
    loop = measure(f"for run in $(seq 20); do {PYTEST} || exit; done", path, exits=(0,))
    ours = measure([JOSTLE, "run", "--runs", "20", "--", PYTEST], path, exits=(0,))
    show_ratio(
        f"20 runs of a suite that {name}, against a shell loop", ours.wall, loop.wall, target
    )


def overhead(folder: Path) -> None:
    path = project(folder, "nothing", {})
    loop = measure("for run in $(seq 500); do /bin/true; done", path)
    ours = measure([JOSTLE, "run", "--runs", "500", "--jobs", "1", "--", "/bin/true"], path)
    show("added to each trial", f"{(ours.wall - loop.wall) / 500 * 1000:.1f} ms", "under 5 ms")


def memory(folder: Path) -> None:
    cases = (
        f'<testcase classname="suite{n // 50}" name="test_{n}" time="0.01"/>' for n in range(50_000)
    )
    path = project(folder, "large", {"model.xml": f"<testsuite>{''.join(cases)}</testsuite>"})
    command = ["--results", "out.xml", "--", "cp", "model.xml", "out.xml"]
    cost = measure([JOSTLE, "run", "--runs", "100", *command], path, exits=(0,))
    show(
        "50,000 tests run 100 times", f"{cost.megabytes:.0f} MB, {cost.wall:.1f} s", "under 100 MB"
    )


def run(folder: Path) -> None:
    polluter(folder)
    reruns(folder, "computes", "sum(n * n for n in range(10_000_000))", "1.8x")
    reruns(folder, "waits", "time.sleep(1.5)", "3x")
    overhead(folder)
    memory(folder)

"""What `jostle gate` adds to a suite, beyond the runner's own reporting.

A runner's time varies by more than that, so the runner here only copies a finished report.
"""

import json
import statistics
from pathlib import Path

from harness import JOSTLE, PYTEST, measure, show

LIST = "jostle-quarantine.jsonl"


def added_ms(folder: Path, flags: list[str], command: list[str], rounds: int) -> str:
    gated = [JOSTLE, "gate", *flags, "--", *command]
    plain = [*command, "--junitxml=out.xml"] if command[0] == PYTEST else command
    pairs = [(measure(gated, folder, (0,)), measure(plain, folder, (0,))) for _ in range(rounds)]
    wall = statistics.median(ours.wall - theirs.wall for ours, theirs in pairs)
    cpu = statistics.median(ours.cpu - theirs.cpu for ours, theirs in pairs)
    return f"{wall * 1000:.0f} ms ({cpu * 1000:.0f} ms of processor time)"


def with_copied_report(folder: Path, tests: int, target: str) -> None:
    folder.mkdir()
    cases = "".join(
        f'<testcase classname="tests.test_{n // 50}" name="test_case_{n}" time="0.001"/>\n'
        for n in range(tests)
    )
    (folder / "made.xml").write_text(f'<testsuite name="pytest">{cases}</testsuite>')
    entries = [
        {"id": f"tests/test_0.py::test_case_{n}", "expires": "2999-01-01", "failed": 3, "runs": 20}
        for n in range(20)
    ]
    lines = [json.dumps(line) + "\n" for line in [{"version": 1}, *entries]]
    (folder / LIST).write_text("".join(lines))
    command = ["cp", "made.xml", "out.xml"]
    measure([JOSTLE, "run", "--runs", "100", "--results", "out.xml", "--", *command], folder, (0,))
    # A real suite lasts long enough for the history to be read meanwhile.
    command = ["sh", "-c", f"sleep {tests / 10_000}; cp made.xml out.xml"]
    cost = added_ms(folder, ["--results", "out.xml"], command, 15 if tests < 10_000 else 5)
    show(f"added to {tests:,} tests, with 20 entries and 100 runs of history", cost, target)


def run(folder: Path) -> None:
    with_copied_report(folder / "usual", 1_000, "under 20 ms")
    with_copied_report(folder / "large", 10_000, "")
    suite = folder / "pytest"
    suite.mkdir()
    (suite / "test_many.py").write_text("".join(f"def test_{n}(): pass\n" for n in range(1000)))
    show("added to 1,000 pytest tests, against --junitxml", added_ms(suite, [], [PYTEST, "-q"], 7))

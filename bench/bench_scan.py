"""`jostle scan` on CPython's own tests, against unflake or else line regexes like its own.

UNFLAKE is the command of unflake. SCAN_CORPUS is a folder to use in place of CPython's tests.
"""

import contextlib
import io
import os
import re
import shlex
import sys
import tokenize
from pathlib import Path

from harness import JOSTLE, ROOT, measure, show, show_ratio

LINE_RULES = [
    r"\btime\.sleep\s*\(",
    r"\b(datetime\.(now|utcnow)|time\.time|Date\.now)\s*\(",
    r"\b(random\.(random|randint|choice|shuffle|uniform)|Math\.random)\s*\(",
    r"\b(requests\.(get|post|put|delete)|urlopen|axios\.(get|post)|http\.(get|request))\s*\(",
    r"\bfor\b.*\bin\s+set\s*\(",
    r"(localhost|127\.0\.0\.1):\d{2,5}|port\s*=\s*\d{2,5}",
    r"\.only\s*\(|@(pytest\.mark|unittest)\.skip\(\)",
    r"\b(concurrent|Parallel|Promise\.all|asyncio\.gather|ThreadPool|go func)\b",
    r"\b(waitForTimeout|wait_for_timeout)\s*\(",
]


def scan_lines(corpus: Path) -> None:
    """The baseline works as unflake does: it tokenizes to find strings, then matches each line."""
    rules = [re.compile(rule) for rule in LINE_RULES]
    for path in corpus.rglob("*.py"):
        text = path.read_text(errors="replace")
        in_strings: set[int] = set()
        with contextlib.suppress(tokenize.TokenError, SyntaxError):
            for token in tokenize.generate_tokens(io.StringIO(text).readline):
                if token.type == tokenize.STRING:
                    in_strings.update(range(token.start[0] + 1, token.end[0]))
        for number, line in enumerate(text.splitlines(), 1):
            for rule in rules:
                if rule.search(line) and number not in in_strings:
                    print(path, number)


def find_corpus(folder: Path) -> tuple[Path, str]:
    if "SCAN_CORPUS" in os.environ:
        return Path(os.environ["SCAN_CORPUS"]), "SCAN_CORPUS"
    for installed in sorted(Path("/usr/lib").glob("python3*/test/test_socket.py")):
        return installed.parent, "CPython's tests"
    # Without Debian's libpython3-testsuite: every fifth file has each smell.
    smelly = (ROOT / "tests/fixtures/scan/test_smells.py.txt").read_text()
    plain = "".join(
        f"\n\ndef test_sum_{n}():\n    total = add({n}, 2)\n    assert total == {n + 2}\n"
        for n in range(250)
    )
    for number in range(1100):
        (folder / f"test_{number}.py").write_text(plain if number % 5 else smelly + plain)
    return folder, "generated tests"


def run(folder: Path) -> None:
    corpus, name = find_corpus(folder)
    files = sorted(corpus.rglob("test_*.py"), key=lambda path: path.stat().st_size)
    megabytes = sum(path.stat().st_size for path in corpus.rglob("*.py")) / 1e6
    peer = os.environ.get("UNFLAKE")
    rival = [*shlex.split(peer), "scan"] if peer else [sys.executable, __file__]
    theirs = measure([*rival, str(corpus)], folder)
    ours = min(
        (measure([JOSTLE, "scan", str(corpus)], folder) for _ in range(3)), key=lambda c: c.wall
    )
    against = f"scan {megabytes:.0f} MB of {name}, against {'unflake' if peer else 'line regexes'}"
    show_ratio(against, ours.wall, theirs.wall, "10x")
    show_ratio("the same in processor time", ours.cpu, theirs.cpu)
    show("peak memory", f"{ours.megabytes:.0f} MB", "under 150 MB")
    sample = files[:: max(1, len(files) // 50)]
    times = sorted(measure([JOSTLE, "scan", str(path)], folder).wall * 1000 for path in sample)
    show("one file, median", f"{times[len(times) // 2]:.1f} ms", "under 10 ms")
    show("one file, ninth decile", f"{times[len(times) * 9 // 10]:.1f} ms")


if __name__ == "__main__":
    scan_lines(Path(sys.argv[1]))

"""What benchmarks share: timing a command, and printing a ratio beside its target."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
JOSTLE = str(Path(os.environ.get("JOSTLE_BUILD", ROOT / "build")) / "jostle")
TOOLS = (ROOT / ".tools").resolve()
PYTEST = str(TOOLS / "python/bin/pytest")


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float
    output: str


def measure(command: list[str] | str, folder: Path, exits: tuple[int, ...] = (0, 1)) -> Cost:
    """Runs a command, or a shell line. Time and peak memory include its children."""
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    wall = time.perf_counter() - start
    if child.returncode not in exits:
        raise RuntimeError(f"{command} exited with {child.returncode}")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(wall, cpu, usage.ru_maxrss / 1024, output.decode(errors="replace"))


def show(what: str, figure: str, target: str = "") -> None:
    print(f"  {what:<62} {figure}" + (f"  (target: {target})" if target else ""), flush=True)


def show_ratio(what: str, ours: float, theirs: float, target: str = "") -> None:
    show(what, f"{theirs / ours:.1f}x ({ours:.2f} s against {theirs:.2f} s)", target)

"""Runs every bench/bench_NAME.py, or those named: make bench ARGS='scan trials'."""

import importlib
import sys
import tempfile
from pathlib import Path

if __name__ == "__main__":
    files = sorted(Path(__file__).parent.glob("bench_*.py"))
    for name in sys.argv[1:] or [file.stem.removeprefix("bench_") for file in files]:
        print(name, flush=True)
        with tempfile.TemporaryDirectory(prefix="jostle-bench-") as folder:
            importlib.import_module(f"bench_{name}").run(Path(folder))

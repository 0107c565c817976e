"""Time to a verdict on a polluter in xUnit, against Deflake's plan as bench_runners.py has it.

The baseline runs the built assembly. Given a project, `dotnet test` would add MSBuild to each run.
"""

import os
from pathlib import Path
from unittest.mock import patch

from bench_runners import compare
from harness import ROOT, show
from planted import Planted


def run(folder: Path) -> None:
    planted = Planted(ROOT / "tests/fixtures/dotnet/polluter")
    if not os.path.exists(planted.needs[0]):
        show("dotnet", "skipped: not installed")
        return
    with patch.dict(os.environ, planted.env):
        compare(planted, folder)

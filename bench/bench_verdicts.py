"""How often each verdict's planted example is named rightly, with every factor on.

SEEDS is how many seeds to try (default: 1). VERDICTS narrows the examples, by name.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from harness import JOSTLE, PYTEST, ROOT, measure, show

EXAMPLES = {
    "order": "OrderDependent",
    "parallelism": "ParallelismDependent",
    "resource": "ResourceConflict",
    "timing": "TimingSensitive",
    "culture": "CultureDependent",
    "timezone": "TimeZoneDependent",
    "clock": "ClockDependent",
    "randomness": "RandomnessDependent",
    "file_order": "FileOrderDependent",
    "network": "NetworkDependent",
    "idempotence": "NotIdempotent",
    "crash": "HostCrash",
    "broken": "ConsistentlyFails",
    "healthy": "NotReproduced",
    "unexplained": "Inconclusive",
}
ELSEWHERE = ["unshare", "-rn", sys.executable, str(ROOT / "tests/elsewhere.py")]


def verdict_of(path: Path, name: str, seed: int) -> tuple[str, int]:
    source = (path / f"test_{name}.py").read_text()
    test = "test_victim" if "test_victim" in source else "test_flaky"
    command = [JOSTLE, "investigate", test, "-f", "json", "--seed", str(seed), "--", PYTEST]
    prefix = ELSEWHERE if name == "network" else []
    diagnosis = json.loads(measure([*prefix, *command], path).output)["diagnoses"][0]
    return " + ".join([diagnosis["verdict"], *diagnosis["also"]]), diagnosis["trials"]


def run(folder: Path) -> None:
    seeds = int(os.environ.get("SEEDS", "1"))
    for name in os.environ.get("VERDICTS", " ".join(EXAMPLES)).split():
        path = folder / name
        path.mkdir()
        shutil.copy(ROOT / f"tests/fixtures/planted/test_{name}.py", path)
        found = [verdict_of(path, name, seed) for seed in range(1, seeds + 1)]
        others = [f"{v} (seed {s})" for s, (v, _) in enumerate(found, 1) if v != EXAMPLES[name]]
        figure = f"{seeds - len(others)} of {seeds}, at most {max(n for _, n in found)} trials"
        show(EXAMPLES[name], "; ".join([figure, *others]), "19 of 20")

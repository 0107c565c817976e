"""What the preload library costs, against the same command without it."""

import time
from pathlib import Path

from harness import JOSTLE, PYTEST, measure, show

LIBRARY = Path(JOSTLE).with_name("libjostle-preload.so")
ROUNDS = 5
WORK = {
    "1,000 short processes": "for i in $(seq 1000); do /bin/true; done",
    "pytest, 500 tests": f"{PYTEST} -q -p no:cacheprovider",
    "listing 20,000 files, with their times": "ls -lU files",
}


def run(folder: Path) -> None:
    (folder / "files").mkdir()
    for number in range(20_000):
        (folder / "files" / str(number)).touch()
    (folder / "pytest.ini").write_text("[pytest]\ntestpaths = test_many.py\n")
    (folder / "test_many.py").write_text("".join(f"def test_{n}(): pass\n" for n in range(500)))

    neutral = [f"LD_PRELOAD={LIBRARY}"]
    varied = [
        *neutral,
        f"JOSTLE_PRELOAD_CLOCK=86400 {int(time.time()) + 3600}",
        f"JOSTLE_PRELOAD_RANDOM=1 {folder / 'processes'}",
        "JOSTLE_PRELOAD_FILE_ORDER=1",
        "JOSTLE_PRELOAD_OFFLINE=1",
    ]
    for what, line in WORK.items():
        plain, loaded, in_use = (
            min(measure(["env", *settings, "sh", "-c", line], folder).cpu for _ in range(ROUNDS))
            for settings in ([], neutral, varied)
        )
        show(
            f"CPU time, {what}",
            f"{loaded / plain:.2f}x neutral, {in_use / plain:.2f}x with factors",
        )

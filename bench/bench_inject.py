"""Injecting and restoring npm's own source. FLAKEMONSTER gives the peer's command."""

import os
import shutil
from pathlib import Path

from harness import JOSTLE, Cost, measure, show, show_ratio

GLOB = "'src/**/*.{js,mjs}'"
SKIPPED_FOLDERS = {"node_modules", "dist", "build", "vendor"}


def copy_npm(folder: Path) -> dict[Path, bytes]:
    """Copies npm's JavaScript, under folder names that neither tool leaves out."""
    npm = Path(shutil.which("npm") or "npm").resolve().parent.parent
    files = {}
    for source in npm.rglob("*.*js"):
        if source.is_file() and source.suffix in (".js", ".mjs"):
            parts = source.relative_to(npm).parts
            path = folder.joinpath("src", *(p + "_" if p in SKIPPED_FOLDERS else p for p in parts))
            path.parent.mkdir(parents=True, exist_ok=True)
            files[path] = source.read_bytes()
            path.write_bytes(files[path])
    return files


def round_trip(program: str, folder: Path, tries: int = 2) -> Cost:
    line = f"{program} inject {GLOB} && {program} restore"
    return min(
        (measure(line, folder, exits=(0,)) for _ in range(tries)), key=lambda cost: cost.wall
    )


def run(folder: Path) -> None:
    files = copy_npm(folder / "ours")
    ours = round_trip(JOSTLE, folder / "ours")
    changed = sum(path.read_bytes() != text for path, text in files.items())
    size = sum(map(len, files.values())) / 1e6
    show(f"inject and restore {size:.1f} MB of JavaScript", f"{ours.wall:.2f} s")
    show("files that differ afterwards", str(changed), "0")
    show("peak memory", f"{ours.megabytes:.0f} MB", "under 100 MB")

    if peer := os.environ.get("FLAKEMONSTER"):
        copy_npm(folder / "theirs")
        theirs = round_trip(peer, folder / "theirs")
        show_ratio("against FlakeMonster, wall", ours.wall, theirs.wall, "10x")
        show_ratio("against FlakeMonster, CPU", ours.cpu, theirs.cpu, "10x")
    else:
        copying = measure("cp -a ours/src copy && rm -r copy", folder)
        show_ratio("against copying and deleting the tree, wall", ours.wall, copying.wall)

    for copy in range(1, 10):
        shutil.copytree(folder / "ours/src", folder / f"more/src/{copy}")
    (folder / "ours/src").rename(folder / "more/src/0")
    larger = round_trip(JOSTLE, folder / "more", tries=1)
    show("ten times the source: CPU", f"{larger.cpu / ours.cpu:.1f} times as much", "about 10")
    show("ten times the source: peak memory", f"{larger.megabytes:.0f} MB")

"""The planted project of each runner; see tests/fixtures/runners/README.md."""

import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from harness import ROOT, TOOLS


def expand(text: str) -> str:
    known = {**os.environ, "tools": str(TOOLS)}
    return re.sub(r"\{(\w+)\}", lambda match: known.get(match[1], ""), text)


class Planted:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest: dict[str, Any] = tomllib.loads((folder / "manifest.toml").read_text())
        self.tests: dict[str, str] = self.manifest["tests"]
        self.abilities: set[str] = set(self.manifest["abilities"])
        self.needs = [expand(tool) for tool in self.manifest["needs"]]
        self.env = {name: expand(text) for name, text in self.manifest.get("env", {}).items()}
        self.command = expand(self.manifest["command"])
        self.flags = [*map(expand, self.manifest.get("flags", [])), "--cmd", self.command]

    def copy_to(self, path: Path) -> None:
        shutil.copytree(self.folder, path, dirs_exist_ok=True, symlinks=True)
        for name in self.manifest.get("shared", []):
            shutil.copy(self.folder.parent / "shared" / name, path)
        for file in list(path.rglob("*.in")):
            file.rename(file.with_suffix(""))
        for name, target in self.manifest.get("links", {}).items():
            (path / name).symlink_to(expand(target))
        if "setup" in self.manifest:
            line = expand(self.manifest["setup"])
            subprocess.run(line, shell=True, check=True, cwd=path, env={**os.environ, **self.env})


def all_planted() -> list[Planted]:
    manifests = sorted(ROOT.glob("tests/fixtures/runners/*/manifest.toml"))
    return [Planted(manifest.parent) for manifest in manifests]

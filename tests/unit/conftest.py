"""Runs each case of each GLib test program as one pytest test."""

import os
import subprocess

import pytest
from support import BUILD, ROOT


def run(program, *args):
    env = {**os.environ, "G_SLICE": "always-malloc"}
    return subprocess.run(
        [program, *args], cwd=ROOT, env=env, capture_output=True, text=True, errors="replace"
    )


def pytest_collect_file(file_path, parent):
    if file_path.match("test-*.c"):
        return Program.from_parent(parent, path=file_path)


class Program(pytest.File):
    def collect(self):
        listed = run(BUILD / "unit" / self.path.stem, "-l", "-q")
        names = [line for line in listed.stdout.splitlines() if line.startswith("/")]
        assert names, f"{self.path.name} lists no tests\n{listed.stderr}"
        return [Case.from_parent(self, name=name) for name in names]


class Case(pytest.Item):
    def runtest(self):
        done = run(BUILD / "unit" / self.path.stem, "-p", self.name)
        if done.returncode != 0:
            pytest.fail(done.stdout + done.stderr, pytrace=False)
        if "# SKIP" in done.stdout:
            pytest.skip(done.stdout.partition("# SKIP")[2].splitlines()[0])

    def reportinfo(self):
        return self.path, 0, self.name

"""What the tests of packages, hooks and CI recipes share."""

import json
import shutil

from support import ROOT, TOOLS, Project

# A program built with the sanitizers needs more than glibc, so packages carry the ordinary one.
PLAIN_BUILD = ROOT / "build"


def read_yaml(project, name):
    reader = TOOLS / "scan-formats/node_modules/.bin/js-yaml"
    return json.loads(project.run(reader, name, exits=0).stdout)


def commit_all(project):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    project.run("git", "init", "-q", "-b", "main", exits=0)
    project.run("git", "add", "-A", exits=0)
    project.run("git", *identity, "commit", "-qm", "Start", exits=0)


def installable_repository(path):
    """A git repository with the files that installers read. JOSTLE_BUILD must give the program."""
    repository = Project(path)
    shutil.copytree(ROOT / "packaging", path / "packaging")
    for name in ("package.json", "pyproject.toml", ".pre-commit-hooks.yaml", ".gitignore"):
        shutil.copy(ROOT / name, path)
    commit_all(repository)
    return f"file://{path}"

"""Each package is installed outside the checkout, and hunts as an ordinary user."""

import json
import os
import re
import sys
import tempfile
from pathlib import Path

import pytest
from shipping import PLAIN_BUILD, installable_repository
from support import PYTEST_7, ROOT, Project, need

AS_USER = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (os.geteuid() == 0)
VERSION = json.loads((ROOT / "package.json").read_text())["version"]


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    need(PLAIN_BUILD / "jostle")
    folder = Project(tmp_path_factory.mktemp("packages"))
    folder.run(sys.executable, ROOT / "packaging/jostle_package.py", PLAIN_BUILD, ".", exits=0)
    return folder.path


@pytest.fixture
def user():
    """A project in a folder that other users can enter, with nothing of ours on the PATH."""
    with tempfile.TemporaryDirectory(dir="/tmp") as top:
        os.chmod(top, 0o755)
        project = Project(Path(top, "shop")).copy(ROOT / "examples/flaky-shop")
        project.env.update(HOME=top, JOSTLE_BUILD=str(PLAIN_BUILD), npm_config_offline="true")
        project.env.pop("TMPDIR", None)
        yield project


def only(folder, pattern):
    (path,) = folder.glob(pattern)
    return path


def assert_hunts(user, *jostle):
    if AS_USER:
        user.run("chown", "-R", "65534:65534", user.path.parent, exits=0)
    assert user.run(*AS_USER, *jostle, "--version", exits=0).stdout == f"jostle {VERSION}\n"
    flags = ["--factors=timezone", "--runs=4", "--seed=1", "--format=json"]
    done = user.run(*AS_USER, *jostle, "hunt", *flags, "--", PYTEST_7, "-k", "date", exits=1)
    assert [found["verdict"] for found in json.loads(done.stdout)["diagnoses"]] == [
        "TimeZoneDependent"
    ]


def assert_has_licences(folder):
    notices = only(folder, "**/NOTICES")
    assert "MIT License" in notices.with_name("LICENSE").read_text()
    text = notices.read_text()
    titles = " ".join(re.findall("^======== (.*)", text, re.M))
    for name in ("glib", "pcre2", "jansson", "sqlite", "tree-sitter-0", "sitter-rust"):
        assert name in titles
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text and "relink.sh" in text


def needed_libraries(project, program):
    return set(re.findall(r"NEEDED.*\[(\w+)", project.run("readelf", "-d", program).stdout))


def test_the_deb(user, packages):
    deb = only(packages, "*.deb")
    depends = user.run("dpkg-deb", "--field", deb, "Depends", exits=0).stdout
    assert "libc6" in depends and "libglib2.0" in depends
    root = user.path.parent / "root"
    root.mkdir()
    forced = ["--force-depends", "--force-not-root", "--force-script-chrootless", "--log=/dev/null"]
    user.run("dpkg", f"--root={root}", *forced, "--install", deb, exits=0)
    assert (root / "usr/share/man/man1/jostle.1").exists()
    assert_has_licences(root)
    assert_hunts(user, root / "usr/bin/jostle")


def test_the_tarball(user, packages):
    user.run("tar", "-C", "..", "-xf", only(packages, "*-linux-*.tar.gz"), exits=0)
    tree = only(user.path.parent, "jostle-*")
    assert needed_libraries(user, tree / "bin/jostle") <= {"libc", "libm", "ld"}
    assert_has_licences(tree)
    assert_hunts(user, tree / "bin/jostle")


def test_the_kit_links_the_program_with_another_glib(user, packages):
    user.run("tar", "-C", "..", "-xf", only(packages, "*-relink-*.tar.gz"), exits=0)
    user.run(only(user.path.parent, "*/relink.sh"), exits=0)
    assert "libglib" in needed_libraries(user, "jostle")
    assert_hunts(user, "./jostle")


@pytest.fixture(params=["file", "git"])
def source(request, tmp_path):
    """Gives what to install: the package that matches a pattern, or else a git URL."""
    if request.param == "git":
        return lambda pattern: "git+" + installable_repository(tmp_path / "jostle")
    return lambda pattern: only(request.getfixturevalue("packages"), pattern)


def test_npm(user, source):
    user.write("package.json", "{}")
    user.run("npm", "install", "--save-dev", "--no-audit", source("*.tgz"), exits=0)
    assert_has_licences(user.path / "node_modules/jostle")
    assert_hunts(user, "npx", "jostle")


def test_pip(user, source):
    venv = user.path.parent / "venv"
    user.run("/usr/bin/python3", "-m", "venv", "--without-pip", venv, exits=0)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    user.run(*pip, "install", "--no-index", source("*.whl"), exits=0)
    assert (venv / "share/jostle/skills/jostle/SKILL.md").exists()
    assert_has_licences(venv)
    assert_hunts(user, venv / "bin/jostle")

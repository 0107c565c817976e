"""`jostle init`, with each scaffold run by its real runner."""

import json
import re

import pytest
from shipping import read_yaml
from support import PYTEST_7, PYTEST_9, TOOLS

MODULES = TOOLS / "node-runners/node_modules"

PYTHON_TESTS = """
    import random

    def test_first():
        open("first.txt", "w").write(str(random.random()))

    def test_second():
        open("second.txt", "w").write(str(random.random()))
        assert False
"""
NODE_TESTS = """
    test("first", () => writeFileSync("first.txt", String(Math.random())));
    test("second", () => {
      writeFileSync("second.txt", String(Math.random()));
      expect(1).toBe(2);
    });
"""


def files_of(project):
    return {str(p): p.read_bytes() for p in project.path.rglob("*") if p.is_file()}


def assert_seeds_and_replays(project, command, only_second):
    def draw(*argv, seed=None):
        done = project.run(*argv, exits=1, env={"JOSTLE_TEST_SEED": seed} if seed else {})
        printed = re.findall(r"JOSTLE_TEST_SEED=(\d+)", done.stdout + done.stderr)
        assert len(printed) == 1, done.stdout + done.stderr
        return printed[0], (project.path / "second.txt").read_text()

    seed, value = draw(*command)
    assert value != (project.path / "first.txt").read_text()
    assert draw(*command, *only_second, seed=seed) == (seed, value)
    assert draw(*command, *only_second, seed=seed + "1")[1] != value


def node_project(project, script):
    project.write("package.json", json.dumps({"scripts": {"test": script}}))
    (project.path / "node_modules").mkdir()
    for name in ("vitest", "@playwright"):
        (project.path / "node_modules" / name).symlink_to(MODULES / name)


@pytest.mark.parametrize("runner", [PYTEST_7, PYTEST_9])
def test_pytest_scaffold(project, runner):
    project.write("tests/test_dice.py", PYTHON_TESTS)
    project.jostle("init", "--framework", "pytest", "--write", exits=0)
    assert_seeds_and_replays(project, [runner], ["-k", "second"])


def test_an_existing_conftest_is_kept_and_the_advice_works(project):
    project.write("tests/test_dice.py", PYTHON_TESTS)
    conftest = project.write("conftest.py", "# mine\n")
    advice = project.jostle("init", "--write", "--", "pytest", exits=0).stdout
    assert conftest.read_text() == "# mine\n"
    conftest.write_text(re.search(r"Add `(.*)` to conftest.py", advice)[1])
    assert_seeds_and_replays(project, [PYTEST_9], ["-k", "second"])
    assert "Left for you" not in project.jostle("init", exits=0).stdout


def test_jest_scaffold(project):
    project.write("package.json", '{"scripts": {"test": "jest"}}')
    project.write("dice.test.js", 'const { writeFileSync } = require("fs");' + NODE_TESTS)
    assert "Framework: jest" in project.jostle("init", "--write", exits=0).stdout
    assert json.loads((project.path / "jostle.json").read_text()) == {
        "version": 1,
        "cmd": "npm test",
    }
    command = [MODULES / ".bin/jest", "--cacheDirectory", project.path / "cache"]
    assert_seeds_and_replays(project, command, ["-t", "second"])


def test_vitest_scaffold(project):
    node_project(project, "vitest run")
    imports = 'import { writeFileSync } from "fs"; import { expect, test } from "vitest";'
    project.write("dice.test.mjs", imports + NODE_TESTS)
    project.jostle("init", "--write", exits=0)
    assert_seeds_and_replays(project, [MODULES / ".bin/vitest", "run"], ["-t", "second"])


def test_playwright_scaffold(project):
    node_project(project, "playwright test")
    imports = (
        'import { writeFileSync } from "fs"; import { expect, test } from "./jostle.fixtures.cjs";'
    )
    project.write("dice.spec.ts", imports + NODE_TESTS)
    assert "from jostle.fixtures.cjs" in project.jostle("init", "--write", exits=0).stdout
    command = [MODULES / ".bin/playwright", "test", "--reporter=dot"]
    assert_seeds_and_replays(project, command, ["-g", "second"])


@pytest.mark.parametrize(
    "framework, name, text",
    [
        ("jest", "package.json", '{"jest": {}}'),
        ("jest", "jest.config.ts", ""),
        ("vitest", "vite.config.ts", ""),
    ],
)
def test_an_existing_configuration_gets_no_rival(project, framework, name, text):
    project.write(name, text)
    assert f"in {name}." in project.jostle("init", "--framework", framework, "--write").stdout
    assert not list(project.path.glob("*.config.[cm]js"))


def test_it_only_shows_without_write_and_changes_nothing_the_second_time(project):
    project.write("package.json", '{"scripts": {"test": "jest"}}')
    before = files_of(project)
    assert "--- jostle.setup.cjs" in project.jostle("init", "--ci", "gitlab", exits=0).stdout
    assert files_of(project) == before

    project.jostle("init", "--write", "--ci", "gitlab", exits=0)
    project.write("jostle.setup.cjs", "// edited\n")
    before = files_of(project)
    assert "Wrote" not in project.jostle("init", "--write", "--ci", "gitlab", exits=0).stdout
    assert files_of(project) == before


def test_github_workflow(project):
    project.jostle("init", "--write", "--ci", "github", "--", "pytest", "-k", "a: b", exits=0)
    steps = read_yaml(project, ".github/workflows/jostle.yml")["jobs"]["jostle"]["steps"]
    lines = {step.get("name"): step.get("run") for step in steps}
    assert (lines["Test"], lines["Scan"]) == ("jostle gate -- pytest -k 'a: b'", "jostle scan")
    without_jostle = {"PATH": "/nonexistent", "RUNNER_TEMP": str(project.path)}
    fetch = project.run("/bin/bash", "-e", "-c", steps[1]["run"], env=without_jostle)
    assert fetch.returncode != 0 and "your copy of jostle" in fetch.stderr


def test_gitlab_workflow_beside_an_existing_one(project):
    project.write(".gitlab-ci.yml", "stages: [test]\n")
    done = project.jostle("init", "--write", "--ci", "gitlab", "--cmd", "make && ./check", exits=0)
    assert "include: .gitlab/jostle.yml" in done.stdout
    script = read_yaml(project, ".gitlab/jostle.yml")["jostle"]["script"]
    assert script == ["jostle gate --cmd 'make && ./check'", "jostle scan"]


def test_an_unknown_project_is_an_error(project):
    assert "--framework" in project.jostle("init", "--write", exits=2).stderr
    assert not files_of(project)

"""The docs' commands work, and their links lead somewhere."""

import os
import re
import shlex

import pytest
from support import BUILD, PYTEST_9, ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(page, kinds):
    return re.findall(rf"^```(?:{kinds})\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_each_session_runs_as_shown(project, page):
    project.copy(ROOT / "examples/flaky-shop")
    # With this hash seed the shop's random flake stays out of the way.
    env = {
        "PATH": f"{BUILD}:{os.path.dirname(PYTEST_9)}:{os.environ['PATH']}",
        "PYTHONHASHSEED": "0",
    }
    steps = "".join(blocks(ROOT / page, "console")).split("$ ")[1:]
    assert steps
    for step in steps:
        command, *shown = step.splitlines()
        done = project.run("sh", "-c", command, env=env)
        assert done.returncode in (0, 1), done.stderr
        for line in shown:
            assert line == "..." or line in done.stdout.splitlines(), done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_other_commands_and_flags_exist(project, page):
    text = "".join(blocks(page, "sh|console|yaml")) + "\n".join(
        re.findall(r"`(jostle .*?)`", page.read_text())
    )
    for command, rest in re.findall(r"(?:^|[ '(])jostle ([a-z][a-z-]+)(.*)", text, re.M):
        help_text = project.jostle(command, "--help", exits=0).stdout
        own_words = re.split(r" -- | \| | && |['\"]", rest)[0]
        for word in shlex.split(own_words, comments=True):
            flag = word.partition("=")[0]
            assert not flag.startswith("--") or flag in ("--", "--help") or flag in help_text, (
                command,
                flag,
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text()):
        assert (page.parent / target).exists(), target

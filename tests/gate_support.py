"""A project whose tests fail on cue, for the tests of `quarantine` and `gate`."""

import json
import re
import shutil
from datetime import UTC, date, datetime, timedelta

from support import FIXTURES, PYTEST_9, TOOLS, need

LIST = "jostle-quarantine.jsonl"
FLAKE = "test_shop.py::test_total"
PYTEST = ["--", PYTEST_9, "-q", "-p", "no:cacheprovider"]

# Each execution takes the next letter of its test's cue; the last letter stays. The count is kept
# in a file, so reruns go on from where the run stopped.
SUITE = """\
import os
from pathlib import Path


def cue(name):
    letters = os.environ.get(name, "p")
    log = Path(os.environ["COUNTS"], name)
    with log.open("a") as file:
        file.write(".")
    return letters[min(log.stat().st_size, len(letters)) - 1]


def test_total():
    letter = cue("TOTAL")
    if letter == "k":
        os.kill(os.getpid(), 9)
    late, wrong = letter.count("f"), letter.count("r")
    assert late == 0
    assert wrong == 0


def test_tax():
    assert cue("TAX") == "p"
"""


def day(offset: int) -> str:
    today: date = datetime.now(UTC).date()
    return (today + timedelta(offset)).isoformat()


def cued(project, **cues):
    """The variables for one build, with every count back at zero."""
    counts = project.path / "counts"
    counts.mkdir(exist_ok=True)
    for file in counts.iterdir():
        file.unlink()
    return {"COUNTS": "counts", "PYTHONDONTWRITEBYTECODE": "1", **cues}


def gate(project, *flags, exits, command=PYTEST, **cues):
    return project.report("gate", *flags, *command, exits=exits, env=cued(project, **cues))


def write_list(project, *entries):
    project.write(LIST, "".join(json.dumps(e) + "\n" for e in [{"version": 1}, *entries]))


def read_list(project):
    lines = (project.path / LIST).read_text().splitlines()
    return {e["id"]: e for e in map(json.loads, lines[1:])}


def ids(report, kind):
    return [remark["id"] for remark in report[kind]]


def git(project, *words):
    project.run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words, exits=0)


def use_dotnet(project, framework):
    """Makes it a test project of that framework, which restores without a network."""
    dotnet = TOOLS / "dotnet-fixtures/dotnet"
    project.env["PATH"] = f"{dotnet.parent}:{project.env['PATH']}"
    need(dotnet)
    project.env.update(
        NUGET_PACKAGES=str(TOOLS / "nuget"),
        DOTNET_CLI_TELEMETRY_OPTOUT="1",
        MSBUILDDISABLENODEREUSE="1",
        UseSharedCompilation="false",
    )
    sources = FIXTURES / "dotnet"
    settings = (sources / "Directory.Build.props").read_text()
    project.write("Directory.Build.props", re.sub("<Compile .*", "", settings))
    own = (sources / framework / f"{framework}.csproj").read_text()
    project.write("Shop.csproj", re.sub("<(OutputType|Enable).*", "", own))
    shutil.copy(sources / "planted/Frameworks.cs", project.path)
    project.write(
        "nuget.config", "<configuration><packageSources><clear/></packageSources></configuration>"
    )

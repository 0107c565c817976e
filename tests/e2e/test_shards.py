"""--shard, and the merge in analyze."""

import os
import re

import pytest
from support import BUILD, FIXTURES, PYTEST_9, ROOT, need


def essence(report):
    flaky = report["analysis"]["flakyTests"]
    return {
        "runs": [(run["runIndex"], run["seed"], run["totalFailed"]) for run in report["runs"]],
        "flaky": sorted((test["id"], test["passedRuns"], test["failedRuns"]) for test in flaky),
        "stable": sorted(test["id"] for test in report["analysis"]["stableTests"]),
        "causes": sorted((d["id"], d["verdict"], d["culprits"]) for d in report["diagnoses"]),
        "score": report["analysis"]["flakeScore"],
    }


def test_the_documented_recipe_gives_the_result_of_one_machine(project):
    need("parallel")
    for name in ("order", "timezone"):
        project.write(f"test_{name}.py", (FIXTURES / f"planted/test_{name}.py").read_text())
    project.write("jostle.json", f'{{"cmd": "{PYTEST_9}", "factors": "order,timezone", "runs": 5}}')
    recipe = re.search(r"```sh\n(parallel .*?)```", (ROOT / "docs/sharding.md").read_text(), re.S)[
        1
    ]
    env = {"PATH": f"{BUILD}:{os.environ['PATH']}", "HOME": str(project.path.parent)}
    assert "OrderDependent" in project.run("sh", "-c", recipe, env=env, exits=1).stdout

    merged = project.report("analyze", *(f"shard-{n}.json" for n in (3, 1, 4, 2)), exits=1)
    assert len(merged["diagnoses"]) == 2
    assert essence(merged) == essence(project.report("hunt", "--seed", 1, exits=1))


@pytest.fixture
def shards(project):
    for n in (1, 2, 3):
        flags = ["--runs", 7, "--seed", 5, "--shard", f"{n}/3", "--output", f"{n}.json"]
        project.jostle("run", *flags, "--", "true", exits=0)
    return project


def test_plain_reruns_are_shared_out_exactly(shards):
    whole = shards.report("run", "--runs", 7, "--seed", 5, "--", "true")
    assert essence(shards.report("analyze", "2.json", "3.json", "1.json", exits=0)) == essence(
        whole
    )


def test_a_missing_repeated_or_foreign_shard_is_reported(shards):
    assert (
        "no report from shard 2/3" in shards.jostle("analyze", "1.json", "3.json", exits=3).stdout
    )
    shards.run("cp", "2.json", "again.json")
    done = shards.jostle("analyze", "1.json", "2.json", "again.json", "3.json", exits=0)
    assert "shard 2/3 is given twice" in done.stderr
    assert "7 runs" in done.stdout
    shards.jostle("run", "--seed", 6, "--shard", "2/3", "-o", "other.json", "--", "true")
    assert "different jobs" in shards.jostle("analyze", "1.json", "other.json", exits=2).stderr


@pytest.mark.parametrize(
    "flags, complaint",
    [
        (["--shard", "0/2"], "I from 1 to N"),
        (["--shard", "3/2"], "I from 1 to N"),
        (["--shard", "2"], "I from 1 to N"),
        (["--shard", "1/11"], "raise --runs"),
        (["--shard", "1/2"], "same --seed"),
    ],
)
def test_bad_shards_are_refused(project, flags, complaint):
    assert complaint in project.jostle("run", *flags, "--", "true", exits=2).stderr

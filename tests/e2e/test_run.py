"""run, with pytest and with commands that jostle knows nothing about."""

import pytest
from support import PYTEST_9

# In place and one at a time, a file can count the runs.
COUNTING = ["--in-place", "--jobs", 1]
NEXT_RUN = "echo >> count; n=$(wc -l < count); "
JUNIT = """
    if [ $((n % 2)) = 0 ]; then result='<failure message="even"/>'; fi
    echo "<testsuite><testcase classname='c' name='a'>$result</testcase></testsuite>" > "$file"
    test -z "$result"
"""


def test_mixed_outcomes_are_flaky_and_scored(project):
    project.write(
        "test_a.py",
        """
        import pathlib, pytest

        def test_late():
            with open("count", "a") as count:
                count.write("x")
            assert len(pathlib.Path("count").read_text()) < 4

        def test_steady(): pass

        @pytest.mark.skip
        def test_skipped(): pass
        """,
    )
    report = project.report("run", "-r5", *COUNTING, "--out-dir", "out", "--", PYTEST_9, exits=1)
    analysis = report["analysis"]
    [flaky] = analysis["flakyTests"]
    assert (flaky["passedRuns"], flaky["failedRuns"]) == ([0, 1, 2], [3, 4])
    assert (flaky["flakyRate"], flaky["flakinessScore"]) == (0.4, 80)
    assert flaky["interval"] == pytest.approx([0.12, 0.77], abs=0.01)
    assert (analysis["totalTests"], analysis["flakeScore"]) == (3, 66.7)
    assert analysis["regressions"] == []
    assert "1 failed" in (project.path / "out/run-0005.log").read_text()
    kept = sorted(str(path) for path in (project.path / "out").glob("*.xml"))
    again = project.report("analyze", "--same-commit", *kept)["analysis"]["flakyTests"]
    assert [(test["id"], test["failedRuns"]) for test in again] == [(flaky["id"], [3, 4])]


def test_the_same_seed_gives_the_same_conditions_at_any_jobs(project):
    def conditions(jobs):
        flags = ["--seed", 7, "--runs", 6, "--jobs", jobs, "--factors", "timezone,random"]
        report = project.report("hunt", *flags, "--keep-all", "--cmd", "echo $TZ $PYTHONHASHSEED")
        kept = sorted((project.path / ".jostle/kept").iterdir())[-1]
        return [r["seed"] for r in report["runs"]], sorted(
            p.read_text() for p in kept.glob("*/*.log")
        )

    first = conditions(1)
    assert len(set(first[1])) == 7
    assert conditions(3) == first


def test_exit_code_alone(project):
    done = project.jostle("run", "-r4", *COUNTING, "--cmd", NEXT_RUN + "test $n != 2", exits=1)
    assert "counts as one test" in done.stderr


@pytest.mark.parametrize(
    "flags, where",
    [
        (["--results", "**/r*.xml"], "mkdir -p a/b; file=a/b/r.xml"),
        (["--junit-flag=--to"], "file=$2"),
    ],
)
def test_results_through_a_junit_file(project, flags, where):
    project.write("suite.sh", NEXT_RUN + where + JUNIT)
    report = project.report("run", "-r4", *COUNTING, *flags, "--", "sh", "suite.sh", exits=1)
    assert report["analysis"]["flakyTests"][0]["failedRuns"] == [1, 3]


def test_a_result_file_is_read_from_inside_the_private_view(project):
    project.write("suite.sh", "n=1; file=r.xml" + JUNIT)
    report = project.report("run", "-r2", "--results", "r.xml", "--", "sh", "suite.sh", exits=0)
    assert [run["totalPassed"] for run in report["runs"]] == [1, 1]
    assert not (project.path / "r.xml").exists()


def test_a_stale_result_file_is_not_believed(project):
    project.write("r.xml", "<testsuite><testcase name='a'/></testsuite>")
    done = project.jostle("run", "--results", "r.xml", "--", "true", exits=3)
    assert "earlier run" in done.stderr


@pytest.mark.parametrize(
    "source, problem",
    [
        ("import pytest\ndef test_a(): pass\ndef test_b(): pytest.exit('enough', 0)", "test_b"),
        ("import os\ndef test_a(): pass\ndef test_b(): os._exit(0)", "exit code 0"),
        ("import atexit, os\natexit.register(os._exit, 4)\ndef test_a(): pass", "no test failed"),
        ("import time\ndef test_a(): pass\ndef test_b(): time.sleep(600)", "timed out"),
    ],
)
def test_an_incomplete_run_is_never_green(project, source, problem):
    project.write("test_a.py", source)
    done = project.jostle("run", "-r1", "--timeout", "6s", "--", PYTEST_9)
    assert done.returncode != 0
    assert problem in done.stdout


@pytest.mark.parametrize(
    "command, complaint",
    [
        ([PYTEST_9], "no test ran"),
        ([PYTEST_9, "--no-such-flag"], "unrecognized arguments"),
        (["no-such-program"], "is it installed"),
        (["sh", "-c", "no-such-program"], "not found"),
    ],
)
def test_a_command_without_results_says_why(project, command, complaint):
    assert complaint in project.jostle("run", "--", *command, exits=3).stderr


def test_a_failure_caused_by_our_other_trials_does_not_count(project, tmp_path):
    # In place and with two jobs, the second and third runs meet at this folder.
    project.write(
        "suite.sh",
        NEXT_RUN
        + """
        [ $(wc -l < count) = 1 ] && exit
        mkdir busy || { touch met; exit 1; }
        while [ ! -e met ]; do sleep 0.05; done
        rmdir busy
        """,
    )
    report = project.report("run", "-r3", "--in-place", "-j2", "--", "sh", "suite.sh", exits=1)
    assert report["analysis"]["flakyTests"] == []
    assert len(report["analysis"]["suspectTests"]) == 1


def test_a_mistyped_glob_does_not_send_the_suite_to_the_real_tree(project):
    project.write("data.txt", "precious")
    project.jostle("run", "--results", "nope/*.xml", "--cmd", "rm data.txt; false", exits=3)
    assert (project.path / "data.txt").exists()


def test_an_empty_result_file_beside_a_good_one_is_not_green(project):
    project.write("suite.sh", ": > b.xml; n=1; file=a.xml" + JUNIT)
    done = project.jostle("run", "-r1", "--results", "*.xml", "--", "sh", "suite.sh", exits=3)
    assert "b.xml' is empty" in done.stdout


def test_failing_in_one_of_two_environments_is_not_flaky(project):
    project.write("test_a.py", "import os\ndef test_a(): assert os.environ['E'] == 'a'")
    report = project.report("run", "-r1", "--cmd", f"E=a {PYTEST_9}; E=b {PYTEST_9}", exits=1)
    assert [test["name"] for test in report["analysis"]["alwaysFailingTests"]] == ["test_a"]


def test_a_runner_that_our_plugin_breaks_is_taken_as_it_comes(project):
    project.write("pytest", '#!/bin/sh\ntest -z "$PYTEST_PLUGINS"').chmod(0o755)
    assert "pytest did not report" in project.jostle("run", "--", "./pytest", exits=0).stderr

import os
import signal
import subprocess
import sys
import xml.etree.ElementTree as ET

import pytest
from gate_support import FLAKE, PYTEST, SUITE, cued, day, gate, git, ids, write_list
from support import JOSTLE, PYTEST_9, PYTEST_WITH_PLUGINS

TAX = "test_shop.py::test_tax"
LINE = f"{PYTEST_9} -q -p no:cacheprovider"
ENTRY = {
    "id": FLAKE,
    "expires": day(5),
    "failed": 1,
    "runs": 20,
    "signatures": ["AssertionError: assert N == N @ test_shop.py:18"],
    "lines": {"test_shop.py:18": "assert late == 0"},
}


@pytest.fixture
def shop(project):
    project.write("test_shop.py", SUITE)
    write_list(project, ENTRY)
    return project


def test_a_clean_run_is_the_plain_command(project):
    project.write(
        "test_io.py",
        """
        import os, sys
        def test_io():
            print("got", input())
            print("aside", file=sys.stderr)
            open("made", "w").close()
            assert "libjostle" not in os.environ.get("LD_PRELOAD", "")
        """,
    )
    done = project.jostle("gate", *PYTEST, "-s", input="word\n", exits=0)
    assert "got word" in done.stdout and done.stdout.endswith("Gate passed: 1 test\n")
    assert done.stderr == "aside\n"
    assert (project.path / "made").exists()
    assert len(project.report("history")["runs"]) == 1


def test_reruns_leave_the_reports_of_the_whole_run(shop):
    report = gate(shop, command=[*PYTEST, "--junitxml=own.xml"], exits=0, TOTAL="ffp")
    assert ids(report, "forgiven") == [FLAKE] and report["reruns"] == 2
    assert len(ET.parse(shop.path / "own.xml").findall(".//testcase")) == 2


def test_reruns_work_in_a_copy(shop):
    assert gate(shop, "--workspace", exits=0, TOTAL="ffp")["reruns"] == 2


def test_a_failure_is_known_by_its_code_when_lines_move(shop):
    shop.write("test_shop.py", SUITE.replace("import os\n", "import os\n\n", 1))
    assert ids(gate(shop, exits=0, TOTAL="fp"), "forgiven") == [FLAKE]


def test_the_same_words_from_another_assertion_are_new(shop):
    shop.write("test_shop.py", SUITE.replace("import os\n", "import os; ", 1))
    [found] = gate(shop, "--retries", 1, exits=1, TOTAL="rp")["newFailures"]
    assert found["signature"] in ENTRY["signatures"]


def test_a_break_behind_the_flake_is_found(shop):
    assert ids(gate(shop, exits=1, TOTAL="fr"), "newFailures") == [FLAKE]


def test_failing_every_rerun_is_a_break(shop):
    report = gate(shop, exits=1, TOTAL="f")
    assert ids(report, "alwaysFailing") == [FLAKE] and report["reruns"] == 5


def test_without_reruns_the_history_tells_a_break(shop):
    for _ in range(5):
        assert gate(shop, "--reruns", 0, exits=0, TOTAL="f")["reruns"] == 0
    assert ids(gate(shop, "--reruns", 0, exits=1, TOTAL="f"), "alwaysFailing") == [FLAKE]


def test_another_failure_still_fails(shop):
    report = gate(shop, exits=1, TOTAL="fp", TAX="fp")
    assert ids(report, "failed") == [TAX] and report["reruns"] == 0


def test_a_crash_is_never_forgiven(shop):
    write_list(shop, {**ENTRY, "signatures": ["HostCrash: SIGKILL"]})
    assert not gate(shop, "--retries", 2, exits=1, TOTAL="kp")["complete"]


@pytest.mark.parametrize(
    "command",
    [
        [*PYTEST, "-x"],
        [*PYTEST, "-k", "nothing"],
        [*PYTEST, "test_broken.py", "test_shop.py", "--continue-on-collection-errors"],
        ["--results", "stale.xml", "--", "true"],
        ["--runner", "pytest", "--", "true"],
    ],
)
def test_an_incomplete_run_is_never_green(shop, command):
    if "test_broken.py" in command:
        shop.write("test_broken.py", "import nothing_of_the_kind")
    shop.write("stale.xml", '<testsuite><testcase classname="a" name="b"/></testsuite>')
    assert not gate(shop, command=command, exits=3, TOTAL="fp")["complete"]


@pytest.mark.parametrize(("step", "exits"), [("touch linted", 0), ("false", 3)])
def test_a_step_that_the_flake_skipped_is_run(shop, step, exits):
    gate(shop, command=["--cmd", f"{LINE} && {step}"], exits=exits, TOTAL="fp")
    assert (shop.path / "linted").exists() == (exits == 0)


def test_a_suite_that_the_flake_skipped_is_run(shop):
    shop.write("later.py", "def test_later():\n    assert False\n")
    shop.write("Makefile", f"test:\n\t{LINE}\n\t{LINE} later.py\n")
    report = gate(shop, command=["--", "make", "test"], exits=1, TOTAL="fp")
    assert ids(report, "failed") == ["later.py::test_later"]


def test_a_missed_coverage_threshold_is_not_forgiven(shop):
    shop.write(
        "conftest.py",
        """
        def pytest_sessionfinish(session):
            print("FAIL Required test coverage of 99% not reached. Total coverage: 80.00%")
            session.exitstatus = 1
        """,
    )
    assert "no test failed" in gate(shop, exits=3, TOTAL="fp")["problem"]


def test_a_test_that_goes_missing_beside_the_flake_is_run(shop):
    shop.write(
        "conftest.py",
        """
        import os
        def pytest_collection_modifyitems(items):
            if os.environ.get("TOTAL") and not os.path.exists("counts/TOTAL"):
                del items[1]
        """,
    )
    gate(shop, exits=0)
    assert ids(gate(shop, exits=1, TOTAL="fp", TAX="f"), "failed") == [TAX]


def test_a_hidden_exit_code_hides_no_failure(shop):
    assert ids(gate(shop, command=["--cmd", f"{LINE} || true"], exits=1, TAX="f"), "failed") == [
        TAX
    ]


def test_a_command_may_set_pythonpath(shop):
    assert gate(shop, command=["--cmd", f"PYTHONPATH=. {LINE}"], exits=0, TOTAL="fp")["forgiven"]


def test_result_files_of_any_runner(shop):
    command = ["--results", "out.xml", *PYTEST, "--junitxml=out.xml"]
    assert ids(gate(shop, command=command, exits=0, TOTAL="fp"), "forgiven") == [FLAKE]


def test_an_id_without_a_file_stands_for_its_only_test(shop):
    write_list(shop, {**ENTRY, "id": "test_total"})
    assert ids(gate(shop, "--reruns", 0, exits=0, TOTAL="f"), "forgiven") == [FLAKE]
    shop.write("test_twin.py", "def test_total(): pass")
    assert ids(gate(shop, "--reruns", 0, exits=1, TOTAL="f"), "failed") == [FLAKE]


def test_a_bare_exit_code_is_never_forgiven(shop):
    write_list(shop, {**ENTRY, "id": "the whole command", "signatures": ["exit code N"]})
    assert gate(shop, command=["--", "false"], exits=1)["failed"]


@pytest.mark.parametrize("expiry", [{"expires": day(-1)}, {"expires": None}])
def test_an_expired_entry_gates_again(shop, expiry):
    write_list(shop, {**ENTRY, **expiry}, {"id": "gone.py::test_gone", "expires": day(1)})
    report = gate(shop, exits=1, TOTAL="fp")
    assert ids(report, "expired") == ids(report, "failed") == [FLAKE]
    assert ids(report, "notRun") == ["gone.py::test_gone"]


def test_retries_are_bounded_recorded_and_shown(shop):
    assert ids(gate(shop, "--retries", 2, exits=0, TAX="ffp"), "flaky") == [TAX]
    assert [t["id"] for t in shop.report("history")["analysis"]["flakyTests"]] == [TAX]
    assert gate(shop, "--retries", 1, exits=1, TAX="ffp")["reruns"] == 1
    assert gate(shop, "--retries", 1, "--fail-on", "flaky", exits=1, TAX="fp")["flaky"]


def test_the_runners_own_retry_is_shown(shop):
    command = ["--", PYTEST_WITH_PLUGINS, "--reruns=1"]
    assert ids(gate(shop, command=command, exits=0, TAX="fp"), "flaky") == [TAX]


def test_settings_for_other_commands_do_not_open_the_gate(shop):
    shop.write("jostle.json", '{"failOn": "never", "framework": "net8.0"}')
    gate(shop, exits=1, TAX="f")
    assert shop.report("quarantine", "list", exits=0)["listed"]


def test_reports_for_ci(shop):
    shop.write("test_odd.py", "def test_odd():\n    raise ValueError('50%\\r<b>|@all')\n")
    summary = shop.write("summary.md", "earlier step\n")
    env = cued(shop, TOTAL="fp", GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(summary))
    done = shop.jostle("gate", "-o", "gate.xml", *PYTEST, env=env, exits=1)
    assert "\n::error title=Failed,file=test_odd.py,line=2::test_odd.py::test_odd%0A" in done.stdout
    assert "50%25" in done.stdout and "\n::warning title=Forgiven," in done.stdout
    assert summary.read_text().startswith("earlier step\n\n## Gate failed: 3 tests")
    assert r"\<b\>\|\@all" in summary.read_text()
    cases = ET.parse(shop.path / "gate.xml").findall(".//testcase")
    assert {case.get("name"): [child.tag for child in case] for case in cases} == {
        "test_odd": ["failure"],
        "test_total": ["flakyFailure"],
        "test_tax": [],
    }


def test_a_cancelled_job_reaches_the_runner_and_is_not_green(project):
    script = "import signal,sys\nsignal.signal(15, lambda *_: sys.exit(print('tidy')))\n"
    script += "print('up', flush=True)\nimport time\ntime.sleep(600)"
    argv = [JOSTLE, "gate", "--", sys.executable, "-c", script]
    with subprocess.Popen(argv, cwd=project.path, env=project.env, stdout=subprocess.PIPE) as job:
        assert job.stdout.readline() == b"up\n"
        os.kill(job.pid, signal.SIGTERM)
        rest = job.stdout.read()
    assert job.returncode == 143 and b"tidy" in rest and b"Gate failed" in rest


OLD = """\
import time
import pytest

@pytest.fixture
def hour():
    return 0

def test_old_flake():
    assert time.localtime(0).tm_hour == 0

def test_fixture(hour):
    assert hour == 0

@pytest.mark.parametrize("n", [1])
def test_cases(n):
    assert n
"""


def hunt_since(project, text, exits):
    project.write("test_new.py", text)
    flags = ["--new-since", "main", "--factors", "timezone", "--runs", 2, "--seed", 1]
    return gate(project, *flags, "--budget", "9m", exits=exits)


@pytest.fixture
def branch(project):
    project.write("test_new.py", OLD)
    git(project, "init", "-b", "main")
    git(project, "add", ".")
    git(project, "commit", "-m", "old")
    git(project, "checkout", "-b", "change")
    return project


def test_a_new_flake_is_stopped(branch):
    added = "\ndef test_added():\n    assert time.localtime(0).tm_hour == 0\n"
    [found] = hunt_since(branch, OLD + added, exits=1)["newFlakes"]
    assert found["id"] == "test_new.py::test_added"
    assert found["diagnosis"]["verdict"] == "TimeZoneDependent"


def test_only_touched_tests_are_hunted(branch):
    assert "no test" in hunt_since(branch, "import os\n" + OLD, exits=0)["notes"][0]
    branch.write("test_größe.py", "def test_fresh():\n    pass\n")
    changed = OLD.replace("return 0", "return 1 - 1").replace("[1]", "[1, 2]")
    assert hunt_since(branch, changed, exits=0)["notes"][0].startswith("Hunted 4 new")


def test_an_unknown_ref_is_refused_before_the_tests_run(branch):
    done = branch.jostle("gate", "--new-since", "origin/main", "--", "touch", "ran", exits=2)
    assert "fetch-depth" in done.stderr and not (branch.path / "ran").exists()

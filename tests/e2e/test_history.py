"""`jostle history`."""

import sqlite3
import subprocess
from contextlib import closing

from junit import by_name, case, suite, totals, verdicts, write_runs
from support import JOSTLE


def git(project, *args):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    return project.run("git", *identity, *args, exits=0).stdout.strip()


def add(project, letter, *flags, **options):
    """Adds one new run of the test `a`."""
    name = f"added{len(list(project.path.glob('added*')))}.xml"
    project.write(name, suite(case("a", letter)))
    project.jostle("history", "add", name, *flags, exits=0, **options)


def show(project, *flags):
    return project.report("history", "show", *flags)


def query(project, sql):
    with closing(sqlite3.connect(project.path / ".jostle/history.sqlite")) as database:
        return database.execute(sql).fetchall()


def start(project, *args):
    return subprocess.Popen(
        [JOSTLE, "history", *args], cwd=project.path, env=project.env, stdout=subprocess.DEVNULL
    )


def test_history_agrees_with_analyze_and_adding_twice_changes_nothing(project):
    names = write_runs(project, {"flips": "PFPPFP", "broke": "PPPPFF", "steady": "PPPPPP"})
    assert project.jostle("history", "add", *names).stdout == "Added 6 runs.\n"
    before = (project.path / ".jostle/history.sqlite").read_bytes()
    assert project.report("history", "add", *names) == {"version": 1, "added": 0, "known": 6}
    assert (project.path / ".jostle/history.sqlite").read_bytes() == before
    assert by_name(show(project)) == by_name(project.report("analyze", *names))
    project.jostle("history", "show", exits=1)


def test_a_dated_report_is_known_under_any_name_and_an_old_one_goes_before(project):
    add(project, "P")
    for name in ("old.xml", "copy.xml"):
        project.write(name, suite(case("a", "F"), attributes='timestamp="2020-01-01T00:00:00"'))
        project.jostle("history", "add", name)
    assert totals(show(project)) == [(0, 1, 0), (1, 0, 0)]


def test_the_commit_comes_from_git_and_a_changed_tree_is_other_code(project):
    git(project, "init", "-q", "-b", "main")
    commits = []
    for letter in "PPFF":
        project.write("a.py", str(len(commits)))
        git(project, "add", "a.py")
        git(project, "commit", "-qm", "change")
        commits.append(git(project, "rev-parse", "HEAD"))
        add(project, letter)
    report = show(project)
    assert [(run["commit"], run["branch"]) for run in report["runs"]] == [
        (c, "main") for c in commits
    ]
    assert by_name(report)["a"]["sinceCommit"] == commits[2]
    assert ".jostle" not in git(project, "status", "--porcelain")

    project.write("a.py", "an edit")
    add(project, "P")
    assert "same code" not in by_name(show(project))["a"]["reason"]
    git(project, "checkout", "a.py")
    add(project, "P")
    assert "same code" in by_name(show(project))["a"]["reason"]


def test_old_files_do_not_pass_for_todays_commit(project):
    git(project, "init", "-q")
    git(project, "commit", "-qm", "start", "--allow-empty")
    project.jostle("history", "add", *write_runs(project, {"a": "PPFF"}))
    assert verdicts(show(project)) == {"a": "regression"}


def test_ci_variables_name_the_run_and_variants_are_judged_apart(project):
    for commit in "123":
        for system, letter in (("Linux", "P"), ("Windows", "F")):
            ci = {"GITHUB_SHA": commit, "GITHUB_REF_NAME": "main", "RUNNER_OS": system}
            add(project, letter, env=ci)
    report = show(project)
    assert [report["runs"][1][key] for key in ("commit", "branch", "variant")] == [
        "1",
        "main",
        "Windows",
    ]
    assert (verdicts(report), by_name(report)["a"]["variant"]) == ({"a": "stable-fail"}, "Windows")
    assert verdicts(show(project, "--variant", "Linux")) == {"a": "stable-pass"}


def test_a_break_on_another_branch_is_no_flake_here(project):
    for branch, letter in (("main", "P"), ("work", "F"), ("main", "P"), ("work", "F")):
        add(project, letter, "--branch", branch)

    def verdict_on(branch, *flags):
        return verdicts(project.report("history", "show", *flags, env={"JOSTLE_BRANCH": branch}))[
            "a"
        ]

    assert verdict_on("main") == verdict_on("fresh") == "stable-pass"
    assert verdict_on("work") == "regression"
    assert verdict_on("main", "--branch", "work") == "stable-fail"
    assert verdict_on("main", "--all-branches") == "flaky"


def test_verdicts_use_the_window_and_show_the_trend(project):
    project.jostle("history", "add", *write_runs(project, {"a": "PF" * 10 + "P" * 20}))
    assert by_name(show(project))["a"]["trend"] == "falling"
    assert "was 0.0 over the first 8 runs, and 100.0" in project.jostle("history").stdout
    assert verdicts(show(project, "--window", 20)) == {"a": "stable-pass"}


def test_prune_removes_old_runs_and_their_tests(project):
    project.write("old.xml", suite(case("gone"), attributes='timestamp="2020-01-01T00:00:00"'))
    project.jostle("history", "add", "old.xml", *write_runs(project, {"a": "FFPP"}))
    assert "--keep" in project.jostle("history", "prune", exits=2).stderr
    assert project.report("history", "prune", "--older-than", "90d")["removed"] == 1
    assert project.jostle("history", "prune", "--keep", 2).stdout == "Removed 2 runs and kept 2.\n"
    assert verdicts(show(project)) == {"a": "stable-pass"}
    assert query(project, "SELECT name FROM tests") == [("shop.Cart::a",)]


def test_concurrent_writers_lose_nothing(project):
    batches = [write_runs(project, {"a": "PPP", f"own{i}": "FFF"}, f"w{i}-") for i in range(8)]
    writers = [start(project, "add", *names) for names in batches * 2]
    assert [writer.wait() for writer in writers] == [0] * 16
    tests = by_name(show(project))
    assert tests.pop("a")["passed"] == 24
    assert [test["failed"] for test in tests.values()] == [3] * 8


def test_a_writer_killed_in_mid_write_loses_nothing(project):
    add(project, "F")
    names = write_runs(project, {f"t{i}": "P" * 6 for i in range(5000)})
    journal = project.path / ".jostle/history.sqlite-journal"
    with closing(sqlite3.connect(journal.with_name("history.sqlite"))) as reader:
        # An open read keeps the writer inside its transaction.
        reader.executescript("BEGIN; SELECT * FROM runs;")
        writer = start(project, "add", *names)
        while not journal.exists():
            assert writer.poll() is None
        writer.kill()
        writer.wait()
    assert totals(show(project)) == [(0, 1, 0)]
    project.jostle("history", "add", *names, exits=0)
    assert totals(show(project)) == [(0, 1, 0)] + [(5000, 0, 0)] * 6
    assert query(project, "PRAGMA integrity_check") == [("ok",)]


def test_a_missing_or_damaged_history_is_said_plainly(project):
    assert "history add" in project.jostle("history", "show", exits=2).stderr
    assert not (project.path / ".jostle").exists()
    path = project.write(".jostle/history.sqlite", "not a database, " * 100)
    assert "is damaged" in project.jostle("history", "show", exits=2).stderr
    assert path.read_text().startswith("not a database")

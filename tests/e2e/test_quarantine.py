import json
from xml.sax.saxutils import quoteattr

import pytest
from gate_support import FLAKE, LIST, PYTEST, SUITE, day, git, ids, read_list, write_list

MESSAGES = {"f": "KeyError: 'late'", "r": "TypeError: broken"}


def results(project, **histories):
    """One JUnit file a run. A history has a letter for each run: p, or a key of MESSAGES."""
    names = []
    for run, letters in enumerate(zip(*histories.values(), strict=True)):
        cases = "".join(
            f'<testcase classname="tests.test_a" file="tests/test_a.py" name="test_{name}">'
            + ("" if letter == "p" else f"<failure message={quoteattr(MESSAGES[letter])}/>")
            + "</testcase>"
            for name, letter in zip(histories, letters, strict=True)
        )
        names.append(f"runs/{run:03}.xml")
        project.write(names[-1], f'<testsuite name="pytest">{cases}</testsuite>')
    return names


def at(name):
    return f"tests/test_a.py::test_{name}"


def test_only_flakes_are_proposed(project):
    files = results(
        project, flaky="pfppfp", regression="pppfff", suspect="pppppf", red="ffffff", ok="pppppp"
    )
    report = project.report("quarantine", *files, exits=0)
    assert ids(report, "added") == [at("flaky")]
    assert {r["id"]: r["reason"].split(":")[0] for r in report["refused"]} == {
        at("regression"): "a regression",
        at("suspect"): "only a suspect",
        at("red"): "always failing",
    }
    assert not (project.path / LIST).exists()


def test_an_entry_has_its_terms(project):
    project.write("tests/test_a.py", "")
    project.write(".github/CODEOWNERS", "* @all\n/tests/ @qa  @lee # both\n*.js @web\n")
    project.jostle("quarantine", "--write", "--ticket", "QA-1", *results(project, a="pfppfp"))
    assert read_list(project)[at("a")] == {
        "id": at("a"),
        "since": day(0),
        "expires": day(30),
        "owner": "@qa @lee",
        "ticket": "QA-1",
        "failed": 2,
        "runs": 6,
        "signatures": ["KeyError: 'late'"],
    }


@pytest.mark.parametrize(
    ("rules", "owner"),
    [
        ("* @all\n/web/* @top", "@all"),
        ("* @all\nunit/ @unit", "@unit"),
        ("* @all\n/web/unit", None),
        ("\ufeff**/my\\ a.js @spaced\r\n", "@spaced"),
        ("[Web][2] @section\n/web/", "@section"),
    ],
)
def test_codeowners(project, rules, owner):
    project.write(".git/HEAD", "")
    project.write("CODEOWNERS", rules)
    project.path = project.write("web/unit/my a.js", "").parent.parent
    project.jostle("quarantine", "add", "unit/my a.js::adds", exits=0)
    assert read_list(project)["unit/my a.js::adds"].get("owner") == owner


def test_a_fresh_break_of_a_flake_is_not_learnt(project):
    project.jostle("quarantine", "--write", *results(project, a="pfpfpfpr"), exits=0)
    assert read_list(project)[at("a")]["signatures"] == ["KeyError: 'late'"]


def test_proposing_again_renews_nothing(project):
    write_list(project, {"id": at("a"), "expires": day(-1)}, {"id": at("b"), "expires": day(1)})
    report = project.report("quarantine", "--write", *results(project, a="pfpfp", b="pfpfp"))
    assert ids(report, "refused") == [at("a")] and ids(report, "updated") == [at("b")]
    assert [entry["expires"] for entry in read_list(project).values()] == [day(-1), day(1)]
    project.jostle("quarantine", "add", "test_a", "--expires", "7d", exits=0)
    assert read_list(project)[at("a")]["expires"] == day(7)


def test_the_cause_comes_from_the_last_hunt(project):
    project.write("test_z.py", "import time\ndef test_z():\n    assert time.timezone == 0\n")
    project.jostle("hunt", "--factors", "timezone", "--runs", 2, "--seed", 1, *PYTEST, exits=1)
    project.jostle("quarantine", "--write", exits=0)
    entry = read_list(project)["test_z.py::test_z"]
    assert entry["cause"].startswith("TimeZoneDependent: ") and "runs" not in entry
    assert entry["lines"] == {"test_z.py:3": "assert time.timezone == 0"}


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_what_was_typed_by_hand_survives(project, encoding, newline):
    typed = '# ours\n{"version":1}\n\n# see the wiki\n{ "id": "z::größe",\n  "note": 1 },  # why'
    (project.path / LIST).write_text(typed, encoding=encoding, newline=newline)
    project.jostle("quarantine", "--write", *results(project, a="pfpfp"), exits=0)
    lines = (project.path / LIST).read_bytes().decode().split(newline)
    assert json.loads(lines.pop(3))["id"] == at("a")
    assert lines == typed.split("\n")
    project.jostle("quarantine", "remove", "test_a", exits=0)
    assert ids(project.report("quarantine", "list"), "expired") == ["z::größe"]


def test_a_pasted_message_serves_as_a_signature(project):
    project.write("test_shop.py", "def test_total():\n    raise OSError('took 31 ms')\n")
    write_list(project, {"id": FLAKE, "expires": day(0), "signatures": "OSError: took 250 ms"})
    project.jostle("gate", "--reruns", 0, *PYTEST, exits=0)


def test_data_is_ignored_once_it_is_seen_to_change(project):
    project.write("test_shop.py", "def test_total():\n    raise KeyError('c')\n")
    for key, exits in [("a", 1), ("b", 0)]:
        project.jostle("quarantine", "add", FLAKE, "--signature", f"KeyError: '{key}'", exits=0)
        project.jostle("gate", "--reruns", 0, *PYTEST, exits=exits)


def test_add_takes_the_recorded_failure(project):
    project.write("test_shop.py", SUITE)
    project.jostle("gate", *PYTEST, exits=1)
    report = project.report("quarantine", "add", "test_total", exits=0)
    assert "always failing" in report["notes"][0]
    assert read_list(project)[FLAKE]["signatures"][0].startswith("KeyError: 'COUNTS' @ ")


def test_two_branches_merge(project):
    write_list(project, {"id": "m::m", "expires": day(1)})
    project.write(".gitattributes", f"{LIST} merge=union\n")
    git(project, "init", "-b", "main")
    git(project, "add", ".")
    git(project, "commit", "-m", "start")
    for branch in "ab":
        git(project, "checkout", "-b", branch, "main")
        project.jostle("quarantine", "add", f"{branch}::new", "m::m", "--signature", branch)
        git(project, "commit", "-am", branch)
    git(project, "merge", "a")
    entries = {r["id"]: r["entry"] for r in project.report("quarantine", "list")["listed"]}
    assert sorted(entries) == ["a::new", "b::new", "m::m"]
    assert sorted(entries["m::m"]["signatures"]) == ["a", "b"]


def test_the_list_has_a_cap(project):
    project.write(LIST, '{"version": 1, "maxEntries": 1}\n')
    report = project.report("quarantine", "--write", *results(project, a="pfpfp", b="pfpfp"))
    assert len(read_list(project)) == 1 and "maxEntries" in report["refused"][0]["reason"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("<<<<<<< HEAD", "merge conflict"),
        ('{"version": 2}', "out of date"),
        ("tests/a.py::test_a", "expected one entry"),
        ('{"id": "a", "expires": "31.01.2027"}', "a day such as"),
        ('{"test": "a"}', 'no "id"'),
        ('{"id": "a", "signatures": [1]}', "list of texts"),
        ('{"id": "a", "failed": 3, "runs": 2}', "between 0"),
    ],
)
def test_a_bad_list_is_refused_with_its_line(project, line, message):
    project.write(LIST, f'{{"version": 1}}\n{line}\n')
    done = project.jostle("gate", "--", "true", exits=2)
    assert f"{LIST}:2: " in done.stderr and message in done.stderr


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["add"],
        ["add", "unheard_of"],
        ["add", "a::b", "--expires", "2001-01-01"],
        ["remove", "a::b"],
        ["list", "--framework", "net8.0"],
    ],
)
def test_bad_usage_writes_nothing(project, words):
    project.jostle("quarantine", *words, exits=2)
    assert not (project.path / LIST).exists()

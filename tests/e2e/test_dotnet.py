"""What the conformance suite leaves out of .NET: the build, the other platform, and verdicts."""

import json
import shutil

import pytest
from support import FIXTURES, TOOLS, need

BUILT = TOOLS / "dotnet-fixtures/built"
DOTNET = TOOLS / "dotnet-fixtures/dotnet"
ON_PLATFORM = '{"test": {"runner": "Microsoft.Testing.Platform"}}'
OWN_LOGGER = ["--logger", "trx;LogFileName=own.trx"]


@pytest.fixture(autouse=True)
def offline(project):
    need(BUILT / "flakes")
    project.env.update(NUGET_PACKAGES=str(TOOLS / "nuget"), PLANT="fail")
    project.env["PATH"] = f"{DOTNET.parent}:{project.env['PATH']}"
    project.write(
        "nuget.config", "<configuration><packageSources><clear/></packageSources></configuration>"
    )


def built(project, name, platform=False):
    """Returns the command for a project that is built already."""
    shutil.copytree(BUILT / name, project.path / "bin")
    if platform:
        project.write("global.json", ON_PLATFORM)
    return ["dotnet", "test", *["--test-modules"] * platform, "bin/Planted.dll"]


def results(report):
    """Returns the signatures of each test's failures, by id."""
    lists = [each for name, each in report["analysis"].items() if name.endswith("Tests")]
    tests = [test for each in lists if isinstance(each, list) for test in each]
    return {test["id"]: [f["signature"] for f in test.get("failures", [])] for test in tests}


def run_once(project, *args, **options):
    report = project.report("run", "--runs", 1, *args, **options)
    assert report["runs"][0].get("problem") is None, report["runs"]
    return results(report)


def replay(project, ids, *args):
    order = [word for each in ids for word in ("--order", each)]
    (found,) = project.report("repro", ids[-1], *order, "--runs", 1, *args)["replays"]
    assert found["problem"] is None
    return found["passed"], found["failed"]


@pytest.mark.parametrize("name", ["xunit2", "xunit3", "nunit", "mstest"])
def test_ids_and_signatures_are_those_of_the_users_trx_file(project, name):
    command = built(project, name)
    project.run(*command, *OWN_LOGGER, exits=1)
    read = results(project.report("analyze", "TestResults/own.trx"))
    assert len(read) == 12
    assert run_once(project, "--", *command) == read


def test_nunit_is_selected_on_the_testing_platform(project):
    command = built(project, "nunit", platform=True)
    project.env["TRACE"] = str(project.path / "trace")
    ids = ['Planted.Second::Case("a")', "Planted.First::Fails"]
    assert replay(project, ids, "--in-place", "--", *command) == (0, 1)
    assert set((project.path / "trace").read_text().split()) == {"pick_short", "fails"}


def test_a_script_keeps_its_filter_and_its_settings(project):
    line = " ".join(built(project, "xunit2"))
    project.write(
        "own.runsettings",
        """<RunSettings><RunConfiguration><EnvironmentVariables>
        <PLANT>none</PLANT></EnvironmentVariables></RunConfiguration></RunSettings>""",
    )
    project.write("test.sh", f"{line} --settings own.runsettings --filter 'FullyQualifiedName~Fa'")
    assert run_once(project, "--", "sh", "test.sh") == {"Planted.First::Fails": []}


def test_a_solution_is_built_once_elsewhere_and_its_namesakes_kept_apart(project):
    project.copy(FIXTURES / "dotnet")
    project.write(
        "Shop.slnx",
        """<Solution><Project Path="xunit2/xunit2.csproj"/>
        <Project Path="nunit/nunit.csproj"/></Solution>""",
    )
    props = project.path / "Directory.Build.props"
    props.write_text(
        props.read_text().replace(">Planted</Ass", ">$(MSBuildProjectName).Tests</Ass")
    )
    nunit = project.path / "nunit/nunit.csproj"
    nunit.write_text(nunit.read_text().replace("Runner>true", "Runner>false"))
    seen = run_once(project, "--workspace", "--configuration", "Release")
    assert [name for name in sorted(seen) if seen[name]] == [
        "Planted.First::Fails [nunit.Tests]",
        "Planted.First::Fails [xunit2.Tests]",
    ]
    assert not list(project.path.glob("*/bin")) + list(project.path.glob("*/obj"))


def test_a_build_error_is_quoted(project):
    project.copy(FIXTURES / "dotnet")
    project.write("xunit2/Broken.cs", "class Broken {")
    done = project.jostle("run", "--", "dotnet", "test", "xunit2", exits=3)
    assert "failed to build" in done.stderr and "Broken.cs(1,15): error CS1513" in done.stderr


def test_a_seed_gives_xunit_2_one_order(project):
    command = built(project, "xunit2")
    orders = []
    for seed in (1, 2):
        trace = project.write("trace", "")
        arguments = ["--whole-suite", "--in-place", "--with", f"order={seed}", "--runs", 2]
        project.jostle(
            "repro", "Planted.First::Left", *arguments, "--", *command, env={"TRACE": str(trace)}
        )
        roles = trace.read_text().split()
        length = len(roles) // 3
        assert roles[length:-length] == roles[-length:]
        orders.append(roles[-length:])
    assert orders[0] != orders[1]


@pytest.mark.parametrize(
    ("test", "factor", "tests", "verdict"),
    [
        (
            "Binds",
            "order",
            "FullyQualifiedName~Binds|FullyQualifiedName~Listens",
            "ResourceConflict",
        ),
        ("Zone", "timezone", "FullyQualifiedName~Zone", "TimeZoneDependent"),
    ],
)
def test_a_flake_is_diagnosed_with_a_repro_that_fails(project, test, factor, tests, verdict):
    command = [*built(project, "flakes"), "--filter", tests]
    project.env["PLANT"] = "flakes"
    found = project.diagnoses("investigate", test, "--factors", factor, "--seed", 1, "--", *command)
    assert found[test]["verdict"] == verdict, json.dumps(found)
    done = project.run("sh", "-c", found[test]["repro"], exits=1)
    assert test in done.stdout


@pytest.mark.parametrize(("name", "platform"), [("xunit2", False), ("mstest", True)])
def test_the_gate_sees_the_results_and_keeps_the_output(project, name, platform):
    command = built(project, name, platform)
    command += ["--report-trx", "--report-trx-filename=own.trx"] if platform else OWN_LOGGER
    done = project.jostle("gate", "--retries", 0, "--", *command, exits=1)
    assert "Planted.First::Fails" in done.stdout and "planted failure" in done.stdout
    assert "skipped: " in done.stdout.lower()
    (own,) = project.path.rglob("own.trx")
    assert len(results(project.report("analyze", own))) == 12
    assert results(project.report("history")) == results(project.report("analyze", own))

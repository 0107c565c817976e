"""`test`, and delays as a factor: planted races are traced, and healthy look-alikes are spared."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
from support import FIXTURES, JOSTLE, PYTEST_9, TOOLS, need

RACES = FIXTURES / "races"
NODE_TEST = ["node", "--test", "test/races.test.js"]


def planted(project, name):
    lines = (project.path / name).read_text().splitlines()
    (line,) = [number for number, text in enumerate(lines, 1) if " race: " in text]
    return f"{name}:{line}"


def inject_long_delays(project, name):
    """Edits the numbers in one file, as a user may, to far more than a busy machine adds."""
    project.jostle("inject", exits=0)
    path = project.path / name
    path.write_text(re.sub(r"(await __[jJ]ostle[\w.]*)\(\d+", r"\1(800", path.read_text()))


def culprits(report):
    assert {d["verdict"] for d in report["diagnoses"]} == {"TimingSensitive"}
    assert report["analysis"]["alwaysFailingTests"] == []
    return {d["name"]: d["culprits"] for d in report["diagnoses"]}


def test_javascript_races_are_traced_to_their_lines(project):
    project.copy(RACES / "js")
    report = project.report("test", "--seed", "1", "--runs", "6", "--", *NODE_TEST, exits=1)
    assert culprits(report) == {
        "stale response": [planted(project, "src/search.js")],
        "missing await": [planted(project, "src/cache.js")],
    }
    for diagnosis in report["diagnoses"]:
        assert "await" in diagnosis["summary"]
        project.run("sh", "-c", diagnosis["repro"], exits=1)
    assert "jostle" not in (project.path / "src/cache.js").read_text()


def test_a_hunt_traces_a_python_race(project):
    project.copy(RACES / "python")
    flags = ["--factors", "delays,timezone", "--seed", "1", "--runs", "6"]
    report = project.report("hunt", *flags, "--", PYTEST_9, exits=1)
    assert culprits(report) == {"test_stale_response": [planted(project, "search.py")]}


def test_csharp_race_shows_and_look_alikes_pass(project):
    dotnet = need("dotnet")
    project.copy(RACES / "csharp")
    build = [dotnet, "build", "--disable-build-servers", "--source", ".", "-o", "bin"]
    inject_long_delays(project, "Search.cs")
    project.run(*build, exits=0)
    lines = project.run(dotnet, "bin/Races.dll", exits=1).stdout.splitlines()
    assert [line for line in lines if line.startswith("not ok")] == ["not ok 2 - stale response"]
    project.jostle("restore", exits=0)
    project.jostle("inject", "--mode", "hardcore", exits=0)
    project.run(*build, "--no-restore", exits=0)


@pytest.mark.parametrize(
    ("program", "name", "checks"), [("node", "healthy.mjs", 9), (sys.executable, "healthy.py", 4)]
)
def test_what_the_language_guarantees_still_holds(project, program, name, checks):
    shutil.copy(RACES / name, project.path)
    for seed in range(4):
        project.jostle("inject", "--seed", seed, exits=0)
        assert len(project.run(program, name, exits=0).stdout.splitlines()) == checks
        project.jostle("restore", exits=0)


def test_delays_in_a_loop_do_not_add_up(project):
    project.write(
        "loop.mjs",
        """\
        const real = setTimeout;
        let added = 0;
        globalThis.setTimeout = (action, ms) => ((added += ms), real(action, ms));
        const { promises } = await import("node:fs");
        for (let i = 0; i < 100; i++) await promises.stat(".");
        console.log(added);
        """,
    )
    project.jostle("inject", "--min-delay", "50", exits=0)
    assert 0 < float(project.run("node", "loop.mjs", exits=0).stdout) <= 50


def test_ts_jest_accepts_the_delays_and_fake_timers_are_spared(project):
    modules = TOOLS / "node-runners/node_modules"
    (project.path / "node_modules").symlink_to(modules)
    project.write("package.json", '{"jest": {"preset": "ts-jest"}}')
    options = '{"strict": true, "target": "es2020", "types": [], "skipLibCheck": true}'
    project.write("tsconfig.json", f'{{"compilerOptions": {options}}}')
    project.write(
        "src/show.ts",
        """\
        export async function show<T>(seen: T[], get: () => Promise<T>): Promise<void> {
          seen.push(await get());
        }
        """,
    )
    project.write(
        "show.test.js",
        """\
        const { show } = require("./src/show");
        const after = (ms, n) => () => new Promise((resolve) => setTimeout(resolve, ms, n));
        test("race", async () => {
          const seen = [];
          await Promise.all([show(seen, after(2, 1)), show(seen, after(2, 2))]);
          expect(seen).toEqual([1, 2]);
        });
        test("fake clock", async () => {
          jest.useFakeTimers();
          const seen = [];
          show(seen, after(1000, 1));
          jest.advanceTimersByTime(1000);
          await Promise.resolve();
          expect(seen).toEqual([1]);
        });
        """,
    )
    inject_long_delays(project, "src/show.ts")
    jest = [need(modules / ".bin/jest"), "--no-cache", "--verbose", "--testTimeout=60000"]
    output = project.run(*jest, exits=1).stderr
    assert "✕ race" in output and "✓ fake clock" in output


def test_delays_that_never_run_are_no_proof(project):
    project.write(
        "used.py", "import asyncio\nasync def f(): await asyncio.sleep(0)\nasyncio.run(f())"
    )
    project.write("unused.py", "async def f(): await f()\n")
    for name, doubted in [("used.py", False), ("unused.py", True)]:
        done = project.jostle("test", name, "--runs", "1", "--", sys.executable, "used.py")
        assert done.returncode == (3 if doubted else 0)
        assert ("No delay was seen to run" in done.stdout) == doubted


def test_a_failure_that_the_marks_cause_is_blamed_on_no_line(project):
    project.write("a.js", "async function f() { await f(); }\n")
    report = project.report("test", "--runs", "2", "--cmd", "! grep -q jostle a.js")
    assert report["diagnoses"] == [] and len(report["analysis"]["suspectTests"]) == 1


def test_a_printed_seed_replays_its_run(project, tmp_path):
    project.write("a.js", "async function f() {\n  await f();\n  await f(1);\n}\n")
    log = tmp_path / "seen"
    command = [
        "--in-place",
        "--cmd",
        f"grep -h '^  await' a.js | tr -d '\\n' >>{log}; echo >>{log}",
    ]
    runs = project.report("test", "--runs", "3", *command, exits=3)["runs"]
    control, *delayed = log.read_text().splitlines()
    assert "jostle" not in control and len(set(delayed)) == 3
    project.jostle("test", "--runs", "1", "--seed", runs[3]["seed"], *command, exits=3)
    assert log.read_text().splitlines()[-1] == delayed[2]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_in_place_is_locked_and_restored_however_it_ends(project, ending):
    original = "async function f() { await f(); }\n"
    source = project.write("a.js", original)
    command = "if grep -q jostle a.js; then touch started; sleep 600; fi"
    argv = [JOSTLE, "test", "--in-place", "--timeout", "10m", "--cmd", command]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(argv, cwd=project.path, env=project.env, **quiet) as running:
        try:
            while not (project.path / "started").exists():
                assert running.poll() is None
                time.sleep(0.02)
            assert "another jostle" in project.jostle("restore", exits=2).stderr
        finally:
            os.kill(running.pid, ending)
    assert (source.read_text() == original) == (ending == signal.SIGINT)
    project.jostle("scan", "--rules", exits=0)
    assert source.read_text() == original

"""`make install`: the files, the library with its examples, the man page and the completions."""

import contextlib
import json
import os
import pty
import re
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest
from browser_support import Site
from support import BUILD, PYTEST_7, ROOT, Project

EXAMPLES = ROOT / "examples/library"
SANITIZED = "JOSTLE_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
C_FLAGS = "-std=c11 -Wall -Wextra -pedantic -Werror" + " -fsanitize=address,undefined" * SANITIZED


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installed tree that was then moved, as a package's or a tarball's is."""
    top = Project(tmp_path_factory.mktemp("install"))
    variables = [f"BUILD={BUILD}", f"DESTDIR={top.path}/stage", "PREFIX=~/.local", "HOME=/me"]
    top.run("make", "-C", ROOT, "--old-file=all", "install", *variables, exits=0)
    return (top.path / "stage/me/.local").rename(top.path / "moved")


def build_example(project, prefix, name):
    program = project.path.parent / name
    flags = "$(pkg-config --cflags --libs jostle) -Wl,-rpath,$(pkg-config --variable=libdir jostle)"
    line = f"cc {C_FLAGS} {EXAMPLES / name}.c -o {program} {flags}"
    project.run("sh", "-c", line, env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}, exits=0)
    return program


def test_the_library_exports_the_header_and_nothing_else(project, prefix):
    library = prefix / "lib/libjostle.so"
    declared = re.findall(r"(jostle_\w+)\([^*]", (prefix / "include/jostle.h").read_text())
    exported = project.run("nm", "-D", "--defined-only", "-j", library, exits=0).stdout.split()
    assert "jostle_hunt_run" in exported and set(exported) == set(declared)
    assert "soname: [libjostle.so.0]" in project.run("readelf", "-d", library, exits=0).stdout


def test_the_analyze_example(project, prefix):
    program = build_example(project, prefix, "analyze")
    for run, status in enumerate(["ok", "not ok", "ok", "not ok", "ok"]):
        project.write(f"{run}.tap", f"TAP version 13\n1..2\nok 1 - steady\n{status} 2 - shaky\n")
    done = project.run(program, *(f"{run}.tap" for run in range(5)), exits=0)
    assert done.stdout.startswith("shaky is flaky: 3 passed, 2 failed\n") and not done.stderr
    assert "absent.xml" in project.run(program, "absent.xml", exits=2).stderr


def test_the_scan_example_built_with_cmake(project, prefix):
    project.write(
        "CMakeLists.txt",
        f"""
        cmake_minimum_required(VERSION 3.18)
        project(user C)
        find_package(jostle 0.1 REQUIRED)
        add_executable(scan {EXAMPLES}/scan.c)
        target_link_libraries(scan PRIVATE jostle::jostle)
        """,
    )
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_C_FLAGS={C_FLAGS}"]
    project.run("cmake", "-B", "out", "-G", "Ninja", *settings, exits=0)
    project.run("cmake", "--build", "out", exits=0)
    project.write("test_a.py", "import time\ndef test_a():\n    time.sleep(1)\n    assert done()\n")
    assert project.run("out/scan", exits=0).stdout.startswith("test_a.py:3: FLK001 ")


def test_the_hunt_example(project, prefix):
    program = build_example(project, prefix, "hunt")
    shop = Project(project.path / "shop").copy(ROOT / "examples/flaky-shop")
    done = project.run(program, shop.path, "order", PYTEST_7, "tests/test_cart.py", exits=0)
    found, _cause, repro = done.stdout.splitlines()
    assert found == "tests/test_cart.py::test_total_includes_tax: OrderDependent"
    assert re.search(r": \d+ of 4$", done.stderr, re.M)
    path = {"PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    shop.run("sh", "-c", repro, env=path, exits=1)


def is_running(name):
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cmdline").read_bytes().startswith(name.encode()):
                return True
    return False


def test_the_hunt_example_is_cancelled_by_ctrl_c(project, prefix):
    program = build_example(project, prefix, "hunt")
    sleeper = str(project.path / "sleeper")
    project.write(
        "test_a.py",
        f"""
        import os

        def test_hangs_after_the_plain_run():
            if os.environ["TZ"] != "UTC":
                os.execvp("sleep", ["{sleeper}", "600"])
        """,
    )
    argv = [program, ".", "timezone", PYTEST_7]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(argv, cwd=project.path, env=project.env, **pipes) as hunt:
        while hunt.poll() is None and not is_running(sleeper):
            time.sleep(0.05)
        hunt.send_signal(signal.SIGINT)
        printed, said = hunt.communicate(timeout=120)
    assert (hunt.returncode, printed) == (0, "incomplete\n"), said
    assert not is_running(sleeper)


def test_the_browser_example(project, prefix):
    program = build_example(project, prefix, "browser")
    with Site() as site:
        site.routes["/"] = lambda visit: "<h1>Welcome</h1>" if visit == 1 else 503
        report = json.loads(project.run(program, site.url, exits=1).stdout)
    (test,) = report["testAnalyses"]
    assert (test["passCount"], test["failCount"], test["isFlaky"]) == (1, 1, True)


def test_the_man_page_has_every_line_of_help(project, prefix):
    env = {"MANPATH": f"{prefix}/share/man", "MANWIDTH": "1000", "LC_ALL": "C.UTF-8"}
    done = project.run("man", "--warnings=w", "jostle", env=env, exits=0)
    assert not done.stderr
    page = " ".join(done.stdout.split())
    for command in re.findall(r"^  ([a-z-]+) ", project.jostle("--help").stdout, re.M):
        for line in project.jostle(command, "--help").stdout.splitlines():
            assert " ".join(line.removeprefix("Usage:").replace("Flags:", "").split()) in page


# What is typed, and what the tab key makes of it.
COMPLETIONS = {
    "jostle inve": "jostle investigate",
    "jostle hunt --bud": "jostle hunt --budget",
    "jostle scan --format s": "jostle scan --format sarif",
    "jostle hunt -f ju": "jostle hunt -f junit",
    "jostle history pr": "jostle history prune",
    "jostle analyze resu": "jostle analyze results.xml",
    "jostle hunt --output resu": "jostle hunt --output results.xml",
    "jostle hunt -- true --bud": "jostle hunt -- true --bud",
}


def press_tab(project, shell, setup):
    """Types each line into the shell with a tab, and has the shell write down the result."""
    keys, terminal = pty.openpty()
    ends = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    env = {**project.env, "HOME": str(project.path), "TERM": "vt100", "PS1": "ready>"}
    with subprocess.Popen(["setsid", "-cw", *shell], cwd=project.path, env=env, **ends) as process:
        screen = b""
        lines = [setup, *(f"{typed}\t >>typed\x01echo " for typed in COMPLETIONS), "exit"]
        for number, line in enumerate(lines, 1):
            while screen.count(b"ready>") < number:
                if not select.select([keys], [], [], 120)[0]:
                    process.kill()
                    pytest.fail(screen.decode())
                screen += os.read(keys, 4096)
            os.write(keys, f"{line}\n".encode())
    os.close(keys)
    os.close(terminal)
    return (project.path / "typed").read_text().splitlines()


def test_bash_completes(project, prefix):
    project.write("results.xml", "")
    setup = f"source {prefix}/share/bash-completion/completions/jostle"
    assert press_tab(project, ["bash", "--norc"], setup) == list(COMPLETIONS.values())


def test_zsh_completes(project, prefix):
    project.write("results.xml", "")
    setup = f"bindkey -e; fpath+={prefix}/share/zsh/site-functions; autoload compinit; compinit -uD"
    assert press_tab(project, ["zsh", "-f"], setup) == list(COMPLETIONS.values())


def test_fish_completes(project, prefix):
    project.write("results.xml", "")
    script = "source $argv[1]; for line in $argv[2..]; echo (complete -C $line); end"
    file = prefix / "share/fish/vendor_completions.d/jostle.fish"
    home = {"HOME": str(project.path)}
    done = project.run("fish", "-Nc", script, file, *COMPLETIONS, env=home, exits=0)
    offers = [line.split("\t")[0] for line in done.stdout.splitlines()]
    changes = [full.split()[-1] * (full != typed) for typed, full in COMPLETIONS.items()]
    assert (offers, done.stderr) == (changes, "")


def test_completion_needs_a_known_shell(project):
    assert "bash, zsh or fish" in project.jostle("completion", "csh", exits=2).stderr

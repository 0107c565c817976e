"""Scores, blame, repair and the ways in which a browser run can go wrong."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from browser_support import SHOP, Site, check, errors, shop, wrapped_browser
from support import JOSTLE

READY = """<button onclick="%s">Go</button><p id="out"></p>
<script>const show = () => { out.append("Ready"); document.title = "Done"; }</script>"""
READY_LATE = READY % "setTimeout(show, 1500)"


@pytest.fixture
def site():
    with Site() as site:
        site.routes["/late"] = lambda _: READY_LATE
        yield site


def test_blames_the_right_step_of_each_flake_in_the_shop(project):
    with shop() as url:
        text = (SHOP / "flaky.txt").read_text()
        report = check(project, SimpleNamespace(url=url), text, runs=3, exits=1)
    blamed = {
        (advice["testName"], advice["instruction"], advice["kind"])
        for advice in report["recommendations"]
    }
    assert blamed == {
        ("Slow response", 'verify page contains "Rated 4.8"', "late"),
        ("Animation", 'verify "1 item added" is visible', "late"),
        ("Changing content", 'verify page contains "Offer of the day: Teapots"', "varies"),
        ("Broken step", 'verify page contains "4 results"', "broken"),
    }
    slow, animation, changing, _ = (advice["message"] for advice in report["recommendations"])
    assert "ms later: wait for it first" in slow and "/api/rating" in slow
    assert "animation" in animation and "Kettles" in changing
    assert report["summary"] == {
        "totalTests": 4,
        "stablePassTests": 0,
        "stableFailTests": 1,
        "flakyTests": 3,
        "lostRuns": 0,
        "overallFlakinessScore": 50,
        "mostFlakyTest": "Slow response",
        "mostFlakyStep": 'verify page contains "Rated 4.8"',
    }
    broken = report["tests"]["Broken step"]
    assert broken["consistentError"] == 'the page does not contain "4 results"'
    counts = [
        (s["passCount"], s["failCount"], s["notReachedCount"]) for s in broken["stepAnalysis"]
    ]
    assert counts == [(3, 0, 0), (0, 3, 0), (0, 0, 3)]


def test_the_shops_sound_tests_pass(project):
    with shop() as url:
        flags = ["--base-url", url, "--runs", 3, "--delay", 0, "--step-timeout", "60s"]
        done = project.jostle("flaky-check", SHOP / "sound.txt", *flags, exits=0)
    assert "0 flaky, 0 always failing, 3 stable" in done.stdout


def test_runs_take_turns_each_in_a_fresh_context(project, site):
    visit = """<script>
        document.write(localStorage.seen || document.cookie ? "again" : "fresh");
        localStorage.seen = document.cookie = "seen=1";
    </script>"""
    times = []
    site.routes["/a"] = lambda _: times.append(time.monotonic()) or visit
    site.routes["/b"] = lambda _: visit
    project.write(
        "suite.txt", "".join(f'## {p}\nopen /{p}\nassert page has "fresh"\n' for p in "ab")
    )
    project.jostle("flaky-check", "suite.txt", "--base-url", site.url, "--runs", 3, exits=0)
    assert [path for path in site.order if path != "/favicon.ico"] == ["/a", "/b"] * 3
    # Load can only lengthen a pause.
    assert times[1] - times[0] >= 0.5 and times[2] - times[1] >= 0.5


def test_the_threshold_decides_what_is_flaky(project, site):
    site.routes["/"] = lambda n: 503 if n % 5 == 0 else "up"
    for threshold, flaky in (40, True), (41, False):
        report = check(project, site, "go to /", "--threshold", threshold, runs=5, exits=int(flaky))
        (test,) = report["testAnalyses"]
        assert (test["flakinessScore"], test["classification"]) == (40, "mostly_pass")
        assert test["isFlaky"] == flaky
        assert errors(report) == {"suite": f"{site.url}/ answered with status 503"}
    (remembered,) = project.report("history")["analysis"]["flakyTests"]
    assert (remembered["id"], remembered["failedRuns"]) == ("suite.txt::suite", [4, 9])


def test_a_failure_comes_with_its_evidence(project, site):
    site.routes["/api"] = lambda n: 500 if n == 2 else "ok"
    suite = """
        go to /trouble.html
        click "Fetch"
        wait for page to load
        verify page contains "In stock"
    """
    report = check(project, site, suite, runs=2, exits=1)
    failed = report["testAnalyses"][0]["runs"][1]
    assert failed["consoleErrors"] == ["Uncaught (in promise) Error: <b>no stock</b>"]
    assert failed["failedRequests"] == [f"GET {site.url}/api: status 500"]
    assert (project.path / failed["screenshot"]).read_bytes().startswith(b"\x89PNG")
    (advice,) = report["recommendations"]
    assert advice["kind"] == "request" and "/api: status 500" in advice["message"]


def test_the_page_shows_evidence_and_keeps_users_text_as_text(project, site):
    site.routes["/"] = lambda _: "<script>console.error('<i>logged</i>')</script>"
    project.write("suite.txt", '## <script>a</script> @@style@@\ngo to /\nclick css "<b>"\n')
    flags = ["--base-url", site.url, "--runs", 1, "--output", "report.html"]
    project.jostle("flaky-check", "suite.txt", *flags, exits=1)
    page = (project.path / "report.html").read_text()
    assert "<script" not in page and "data:image/png;base64,iVBOR" in page

    suite = f"""
        go to {(project.path / "report.html").as_uri()}
        verify "<script>a</script> @@style@@" is visible
        verify page contains "console error: <i>logged</i>"
        verify page contains "'<b>' is not a valid CSS selector"
        verify there is 1 image
    """
    assert errors(check(project, site, suite)) == {}


def test_repair_writes_a_patch_that_applies_and_works(project, site):
    lines = ["\ufeffgo to /late", "click “Go”", "  VERIFY page contains “Ready”", "go to /late"]
    lines += ['click "Go"', 'verify title is "Done"']
    suite = project.path / "suite.txt"
    suite.write_bytes("\r\n".join(lines).encode())
    report = check(project, site, None, "--repair", exits=1)
    assert suite.read_bytes() == "\r\n".join(lines).encode()
    (repair,) = report["repairs"]
    assert repair["verified"] and repair["passCount"] == 1

    (patch,) = project.path.glob(".jostle/flaky-check/*/repair.patch")
    project.run("git", "apply", patch, exits=0)
    lines.insert(5, 'wait until title is "Done"')
    lines.insert(2, '  wait for "Ready" to appear')
    assert suite.read_bytes() == "\r\n".join(lines).encode()


def test_a_repair_that_does_not_work_is_left_out(project, site):
    suite = 'go to /late\nclick "Go"\nverify "Ready" is visible\nclick css "[["\n'
    report = check(project, site, suite, "--repair", exits=1)
    assert not report["repairs"][0]["verified"] and "line 4" in report["repairs"][0]["error"]
    assert report["patch"] is None


def test_hung_pages_spoil_only_their_own_run(project, site):
    site.routes["/stall"] = lambda _: site.closing.wait() and ""
    suite = """
        ## hung
        go to /trouble.html
        click "Spin"
        ## stalled
        go to /stall
        ## sound
        go to /form.html
    """
    found = errors(check(project, site, suite, "--step-timeout", "6s", "--jobs", 2, exits=1))
    assert found == {
        "hung": "the page hung: it did not respond for 6.0 s",
        "stalled": f"the page did not load within 6.0 s: GET {site.url}/stall had not ended",
    }


def test_timeout_limits_a_whole_run(project, site):
    report = check(project, site, "wait 600 seconds\ngo to /", "--timeout", "200ms", exits=1)
    assert errors(report) == {"suite": "the run took longer than --timeout, 200 ms"}


def test_a_dead_server_is_not_blamed_on_the_test(project):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        report = check(project, SimpleNamespace(url=url), "go to /", runs=2, exits=3)
    (test,) = report["testAnalyses"]
    assert (test["lostCount"], test["failCount"], test["classification"]) == (2, 0, "not_run")
    assert test["consistentError"] == f"no server answers at {url}/ (net::ERR_CONNECTION_REFUSED)"


def browser_group(project):
    return int((project.path / "pid").read_text())


def test_a_crashed_page_fails_its_run(project, site):
    def kill_page(_):
        listed = project.run("pgrep", "-g", browser_group(project), "-f", "type=renderer")
        for pid in listed.stdout.split():
            os.kill(int(pid), signal.SIGKILL)
        return "ok"

    site.routes["/api"] = kill_page
    browser = wrapped_browser(project, before="echo $$ > pid")
    suite = 'go to /trouble.html\nclick "Fetch"\nwait 600 seconds'
    report = check(project, site, suite, "--browser", browser, exits=1)
    assert errors(report) == {"suite": "the page crashed"}


def test_a_crashed_browser_is_started_again(project, site):
    def crash_on_second(visit):
        if visit == 2:
            os.killpg(browser_group(project), signal.SIGKILL)
        return "up"

    site.routes["/"] = crash_on_second
    browser = wrapped_browser(project, before="echo $$ > pid")
    report = check(project, site, "go to /", "--browser", browser, runs=3, exits=3)
    (test,) = report["testAnalyses"]
    assert [run.get("cause") for run in test["runs"]] == [None, "browser-crash", None]
    assert not test["isFlaky"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_browser_never_outlives_jostle(project, site, stop):
    project.write("suite.txt", "## quick\ngo to /form.html\n## slow\ngo to /stop\nwait 600 seconds")
    browser = wrapped_browser(project, before="echo $$ > pid")
    site.routes["/stop"] = lambda _: jostle.send_signal(stop) or ""
    flags = ["--base-url", site.url, "--browser", browser, "--format", "json"]
    with tempfile.TemporaryDirectory() as temporary:
        jostle = subprocess.Popen(
            [JOSTLE, "flaky-check", "suite.txt", *flags],
            cwd=project.path,
            env={**project.env, "TMPDIR": temporary},
            stdout=subprocess.PIPE,
        )
        output, _ = jostle.communicate(timeout=300)
        for _ in range(3000):
            if not Path(f"/proc/{browser_group(project)}").exists():
                break
            time.sleep(0.02)
        assert not Path(f"/proc/{browser_group(project)}").exists()
        left = os.listdir(temporary)
    if stop == signal.SIGINT:
        report = json.loads(output)
        assert jostle.returncode == 130 and report["stopped"] == "interrupted"
        assert [test["totalRuns"] for test in report["testAnalyses"]] == [1, 0]
        assert left == []


@pytest.mark.parametrize(
    ("text", "flags", "exits", "said"),
    [
        ('go to /\nclik "Save"', [], 2, 'suite.txt:2: unknown step: clik "Save"\n'),
        ("go to /cart", [], 2, "suite.txt:1: '/cart' is not a whole address"),
        ('click "Save"', [], 2, "the test opens no page"),
        ("go to /", ["--base-url", "shop"], 2, "--base-url needs an address"),
        ("go to about:blank", ["--threshold", 101], 2, "--threshold must be from 0 to 100"),
        ("go to about:blank", ["--browser", "./absent"], 2, "'./absent' is not a program"),
        ("go to about:blank", ["--browser", "/bin/false"], 3, "did not start as a Chromium"),
        ("go to about:blank", [], 3, "apt-get install chromium-headless-shell"),
    ],
)
def test_refuses_before_anything_runs(project, text, flags, exits, said):
    project.write("suite.txt", text)
    env = {"PATH": str(project.path)}
    assert said in project.jostle("flaky-check", "suite.txt", *flags, env=env, exits=exits).stderr

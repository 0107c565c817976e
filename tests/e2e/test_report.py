"""`jostle report` and the HTML page, in a real browser."""

import json
from pathlib import Path

from junit import case, suite, write_runs
from support import TOOLS, need

MARKUP = '</script><!-- <img src=x id="planted"> @@data@@ &amp; \u2028'
DIAGNOSIS = {
    "id": "shop.Cart::t7",
    "verdict": "OrderDependent",
    "summary": f"It fails after {MARKUP}",
    "culprits": [MARKUP],
    "evidence": [{"condition": "alone", "passed": 10, "failed": 0, "interval": [0, 0.28]}],
    "repro": "pytest 'a<b' t7",
}


def test_the_page_works_by_keyboard_at_50000_tests_and_keeps_names_as_text(project):
    steady = "".join(case(f"t{i}") for i in range(49_997))
    for run, (flips, broke) in enumerate(["PP", "FP", "PF", "PF"]):
        special = (case(MARKUP, flips, MARKUP), case("broke", broke), case("slow", seconds=9))
        (project.path / f"{run}.xml").write_text(suite(steady, *special))
    project.jostle("history", "add", *(f"{run}.xml" for run in range(4)))
    project.write(".jostle/diagnoses.json", json.dumps({"version": 1, "diagnoses": [DIAGNOSIS]}))
    assert ".jostle/report.html" in project.jostle("report", exits=0).stderr

    page = project.path / ".jostle/report.html"
    driver = Path(__file__).with_name("report-page.cjs")
    modules = {"NODE_PATH": str(TOOLS / "node-runners/node_modules")}
    browser = need("chromium-headless-shell")
    seen = json.loads(project.run("node", driver, browser, page, env=modules, exits=0).stdout)

    assert (seen["errors"], seen["requests"], seen["injected"]) == ([], [page.as_uri()], 0)
    assert seen["first"][:3] == ["broke", MARKUP, "t7"]
    assert seen["score"] == "99.9"
    assert seen["drawings"][1:] == ["2 passed, 2 failed", "failed 2 of 4; 15% to 85%"]
    assert all(text in seen["diagnoses"] for text in (MARKUP, "0 of 10", DIAGNOSIS["repro"]))
    assert seen["searched"] == seen["inGroup"] == [MARKUP]
    assert "failed 1 of 4" in seen["details"] and "<img" in seen["details"]
    assert (seen["slowest"], seen["regressions"]) == ("slow", ["broke"])
    assert seen["secondPage"] == "51 to 100 of 50,000 tests"
    assert seen["nodes"] < 2000
    assert seen["light"] == seen["toggled"] != seen["dark"]


def test_report_takes_files_and_other_formats(project):
    names = write_runs(project, {"flips": "PFP"})
    project.jostle("report", *names, "--output", "out.html", exits=0)
    assert "FlakeScore 0.0: 1 test in 3 runs" in (project.path / "out.html").read_text()
    assert project.jostle("report", *names, "--format", "markdown").stdout.startswith("## Flake")
    assert not (project.path / ".jostle").exists()
    assert "no runs are recorded" in project.jostle("report", exits=2).stderr

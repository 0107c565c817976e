"""The GitHub Action, the workflows that init writes, the pre-commit hooks and the skill."""

import json
import os
import re
import shutil

import pytest
from shipping import PLAIN_BUILD, commit_all, installable_repository, read_yaml
from support import BUILD, PYTEST_7, ROOT, TOOLS, Project, need

ACTIONLINT = TOOLS / "actionlint/bin/actionlint"
SLEEPER = "import time\ndef test_naps():\n    time.sleep(0.01)\n    assert __name__\n"
WITH_JOSTLE = {"PATH": f"{BUILD}:{os.environ['PATH']}"}


class Job:
    """One run of a job on GitHub, as far as the Action's script can tell."""

    def __init__(self, project, temp, **inputs):
        self.project, self.temp = project, temp
        self.action = read_yaml(project, ROOT / "action.yml")
        self.values = {f"inputs.{k}": v["default"] for k, v in self.action["inputs"].items()}
        self.values.update({f"inputs.{k.replace('_', '-')}": v for k, v in inputs.items()})
        temp.mkdir()
        self.env = {
            **{f"GITHUB_{name}": str(temp / name) for name in ("OUTPUT", "PATH", "STEP_SUMMARY")},
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_WORKSPACE": str(project.path),
            "RUNNER_TEMP": str(temp),
            **WITH_JOSTLE,
        }

    def fill(self, text):
        return re.sub(r"\$\{\{ (\S+).*\}\}", lambda found: self.values[found[1]], text)

    def step(self, name, exits=0):
        """Runs the step of action.yml whose script ends with that word."""
        (step,) = [s for s in self.action["runs"]["steps"] if s.get("run", "").endswith(name)]
        env = {name: self.fill(value) for name, value in step.get("env", {}).items()}
        folder = Project(self.project.path / self.fill(step.get("working-directory", ".")))
        outputs = self.temp / "OUTPUT"
        outputs.write_text("")
        done = folder.run("bash", "-ec", step["run"], env={**self.env, **env}, exits=exits)
        for line in outputs.read_text().splitlines():
            key, _, value = line.partition("=")
            self.values[f"steps.{step['id']}.outputs.{key}"] = value
        return done

    def planned(self, key):
        return self.values.get(f"steps.plan.outputs.{key}")

    def report(self, name):
        return (self.temp / self.planned("reports") / name).read_text()

    def summary(self):
        return (self.temp / "STEP_SUMMARY").read_text()


def test_actionlint_accepts_the_action_and_the_workflows(project):
    shutil.copytree(ROOT / "packaging", project.path / "jostle/packaging")
    shutil.copy(ROOT / "action.yml", project.path / "jostle")
    project.jostle("init", "--write", "--ci", "github", "--", "pytest", exits=0)
    shown = re.findall(r"```yaml\n(on:.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)
    assert shown
    for number, text in enumerate(shown):
        project.write(f".github/workflows/{number}.yml", re.sub(r"OWNER/\S+", "./jostle", text))

    # actionlint does not read an action's steps, so they become those of a workflow.
    action = read_yaml(project, ROOT / "action.yml")
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    outputs = {name: output["value"] for name, output in action["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": action["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    project.write(".github/workflows/action.yml", json.dumps(steps, indent=1))
    commit_all(project)
    project.run(need(ACTIONLINT), exits=0)


def test_the_action_installs_jostle_where_there_is_none(project, tmp_path):
    job = Job(project, tmp_path / "temp", run="")
    job.env.update(PATH="/usr/bin:/bin", JOSTLE_BUILD=str(BUILD))
    job.step("plan")
    assert job.planned("program-key") and not job.planned("history-key")
    job.step("install")
    folder = (job.temp / "PATH").read_text().strip()
    assert folder.startswith(job.planned("program"))
    project.run(f"{folder}/jostle", "--version", exits=0)
    job.step("run")


def test_the_action_scans_and_gates_and_keeps_the_history(project, tmp_path):
    project.write("my app/test_a.py", SLEEPER)
    project.write("my app/test_b.py", "import os\ndef test_b(): assert not os.getenv('BREAK')\n")
    inputs = {"working_directory": "my app", "command": f"{PYTEST_7} -k 'naps or test_b'"}
    first = Job(project, tmp_path / "first", **inputs)
    first.step("plan")
    assert not first.planned("program-key")
    assert "::error::jostle scan exited with 1" in first.step("run", exits=1).stdout
    (result,) = json.loads(first.report("scan.sarif"))["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]["artifactLocation"]
    assert (result["ruleId"], place["uri"]) == ("FLK001", "my%20app/test_a.py")
    assert "FLK001" in first.summary() and first.report("junit.xml").count("<testcase") == 2

    # The next job gets only what the Action caches.
    save = [step for step in first.action["runs"]["steps"] if "/save" in step.get("uses", "")][-1]
    cached = [project.path / first.fill(line) for line in save["with"]["path"].splitlines()]
    for path in (project.path / "my app/.jostle").iterdir():
        if path not in cached:
            project.run("rm", "-r", path, exits=0)
    second = Job(project, tmp_path / "second", **inputs, scan_args="--exclude '*_a.py'")
    second.env["BREAK"] = "1"
    second.step("plan")
    assert first.planned("history-key").startswith(second.planned("history-prefix"))
    assert first.planned("history-key") != second.planned("history-key")
    errors = re.findall("::error::jostle (.*)", second.step("run", exits=1).stdout)
    assert errors == ["gate exited with 1."] and "Gate failed" in second.summary()
    assert len(Project(project.path / "my app").report("history", "show")["runs"]) == 2


def test_the_action_hunts(project, tmp_path):
    project.copy(ROOT / "examples/flaky-shop")
    flags = "--factors timezone\n--runs 4 --seed 1\n"
    job = Job(project, tmp_path / "temp", run="hunt", command=PYTEST_7, hunt_args=flags)
    job.env["PYTHONHASHSEED"] = "1"
    job.step("plan")
    log = job.step("run", exits=1).stdout
    for text in (log, job.summary(), job.report("hunt.json"), job.report("hunt.html")):
        assert "TimeZoneDependent" in text


@pytest.mark.parametrize(
    "inputs, step, status, complaint",
    [
        ({"run": "scan, gait"}, "plan", 2, "not 'gait'"),
        ({"run": "gate", "gate_args": "--ticket 'open"}, "run", 2, "Cannot read gate-args"),
        ({"run": "gate", "gate_args": "'$(touch made)'"}, "run", 2, "gate exited with 2"),
        ({"run": "hunt", "command": "no-such-program"}, "run", 3, "hunt exited with 3"),
    ],
)
def test_the_action_fails_on_bad_input(project, tmp_path, inputs, step, status, complaint):
    job = Job(project, tmp_path / "temp", **inputs)
    if step != "plan":
        job.step("plan")
    assert complaint in job.step(step, exits=status).stdout
    assert not (project.path / "made").exists()


def test_the_gitlab_jobs_run(project):
    project.write("test_a.py", "def test_a(): pass\n")
    project.jostle("init", "--write", "--ci", "gitlab", "--", PYTEST_7, exits=0)
    project.write("jostle.json", json.dumps({"version": 1, "cmd": PYTEST_7, "runs": 1}))
    jobs = read_yaml(project, ".gitlab-ci.yml")
    get_jostle, _install = jobs[".jostle"]["before_script"]
    for name in ("jostle", "jostle-hunt"):
        script = "\n".join([get_jostle, *jobs[name]["script"]])
        env = {"JOSTLE_URL": (BUILD / "jostle").as_uri(), "TMPDIR": str(project.path.parent)}
        project.run("bash", "-ec", script, env=env, exits=0)
    for path in jobs[".jostle"]["cache"]["paths"][:1] + jobs["jostle-hunt"]["artifacts"]["paths"]:
        assert (project.path / path).exists()


@pytest.mark.parametrize("hook", ["jostle-scan", "jostle-scan-system"])
def test_pre_commit_stops_a_smell(project, tmp_path, hook):
    url = installable_repository(tmp_path / "jostle")
    rev = project.run("git", "ls-remote", url, "HEAD", exits=0).stdout.split()[0]
    config = {"repos": [{"repo": url, "rev": rev, "hooks": [{"id": hook}]}]}
    project.write(".pre-commit-config.yaml", json.dumps(config))
    project.write("test_a.py", SLEEPER)
    commit_all(project)
    env = {"HOME": str(tmp_path), "JOSTLE_BUILD": str(PLAIN_BUILD), "PIP_NO_INDEX": "1"}
    env["PATH"] = f"{BUILD}:/usr/bin:/bin" if hook.endswith("system") else "/usr/bin:/bin"
    check = ["pre-commit", "run", "--all-files"]
    assert "test_a.py:3:5: warning FLK001" in project.run(*check, env=env, exits=1).stdout
    project.write("test_a.py", "def test_a(): pass\n")
    assert "Passed" in project.run(*check, env=env, exits=0).stdout


def test_the_skill_leads_from_a_flake_to_a_proven_fix(project):
    skill = (ROOT / "skills/jostle/SKILL.md").read_text()
    header = read_yaml(project, project.write("../header.yml", skill.split("---\n")[1]))
    assert header["name"] == "jostle" and len(header["description"]) <= 1024
    verdicts = re.findall(r"`([A-Z][A-Za-z]+)`", "".join(re.findall(r"^\| `.*?\|", skill, re.M)))
    for verdict in verdicts:
        project.jostle("explain", verdict, exits=0)

    project.copy(ROOT / "examples/flaky-shop")
    settings = {"cmd": f"{PYTEST_7} tests/test_cart.py", "factors": "order", "seed": 1}
    project.write("jostle.json", json.dumps({"version": 1, **settings}))
    investigate, hunt, confirm = (
        line.replace("TEST", "includes_tax").split()
        for line in re.findall(r"```sh\njostle (.*)", skill)
    )
    (found,) = json.loads(project.jostle(*investigate, exits=1).stdout)["diagnoses"]
    assert found["verdict"] in verdicts and found["nextSteps"] and found["repro"]
    assert found["culprits"] == ["tests/test_cart.py::test_tax_free_export"]
    project.jostle(*confirm, exits=1)
    with open(project.path / "tests/test_cart.py", "a") as tests:
        tests.write('    shop.settings["tax"] = 0.2\n')
    project.jostle(*confirm, exits=0)
    project.jostle(*hunt, exits=0)

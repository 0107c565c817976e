"""A flake appears, is quarantined and forgiven, breaks, is fixed and is released."""

import pytest
from gate_support import PYTEST, SUITE, cued, gate, git, ids, read_list, use_dotnet
from support import TOOLS

JEST_SUITE = """\
const fs = require("fs");

describe("shop", () => {
  test("total", () => {
    const letters = process.env.TOTAL ?? "p";
    fs.appendFileSync("counts/TOTAL", ".");
    const late = Number(letters[fs.statSync("counts/TOTAL").size - 1] === "f");
    const wrong = 0;
    expect(late).toBe(0);
    expect(wrong).toBe(0);
  });
  test("tax", () => {});
});
"""

DOTNET_SUITE = """\
public class Shop
{
    [Test] public void Total()
    {
        string letters = Environment.GetEnvironmentVariable("TOTAL") ?? "p";
        string count = Path.Combine(AppContext.BaseDirectory, "../../../counts/TOTAL");
        File.AppendAllText(count, ".");
        int late = letters.ElementAtOrDefault(File.ReadAllText(count).Length - 1) == 'f' ? 1 : 0;
        int wrong = 0;
        Assert.Equal(0, late);
        Assert.Equal(0, wrong);
    }

    [Test] public void Tax() {}
}
"""


def pytest_shop(project):
    broken = SUITE.replace('letter.count("r")', "1")
    return "test_shop.py", SUITE, broken, "test_shop.py::test_total", PYTEST


def jest_shop(project):
    (project.path / "node_modules").symlink_to(TOOLS / "node-runners/node_modules")
    project.write("package.json", '{"jest": {"transform": {}}}')
    broken = JEST_SUITE.replace("wrong = 0", "wrong = 1")
    command = ["--", "node_modules/.bin/jest"]
    return "shop.test.js", JEST_SUITE, broken, "shop.test.js::shop > total", command


def dotnet_shop(project):
    use_dotnet(project, "xunit2")
    broken = DOTNET_SUITE.replace("wrong = 0", "wrong = 1")
    return "Shop.cs", DOTNET_SUITE, broken, "Shop::Total", ["--", "dotnet", "test"]


@pytest.mark.parametrize("shop", [pytest_shop, jest_shop, dotnet_shop])
def test_life_cycle(project, shop):
    file, source, broken, test, command = shop(project)

    def commit(text):
        project.write(file, text)
        git(project, "add", ".")
        git(project, "commit", "-m", "change")

    def build(*flags, **expected):
        return gate(project, *flags, command=command, **expected)

    project.write(".gitignore", "counts\nbin\nobj\n")
    project.write("CODEOWNERS", f"/{file} @shop\n")
    git(project, "init", "-b", "main")
    commit(source)

    assert ids(build(exits=1, TOTAL="fp"), "failed") == [test]
    assert ids(project.report("quarantine"), "refused") == [test]
    assert ids(build("--retries", 3, exits=0, TOTAL="fffp"), "flaky") == [test]
    assert ids(project.report("quarantine", "--write"), "added") == [test]
    assert read_list(project)[test]["owner"] == "@shop"

    commit("\n\n" + source)
    report = build(exits=0, TOTAL="fp")
    assert ids(report, "forgiven") == [test] and report["commandExitCode"] != 0

    # It fails in the very words of the flake, one line further down.
    commit(broken)
    assert ids(build(exits=1), "newFailures") == [test]
    assert not project.report("quarantine", "--write")["updated"]

    commit(source)
    project.jostle("run", "--runs", 9, *command, env=cued(project), exits=0)
    assert not project.report("quarantine", "--write")["updated"]
    assert not project.report("quarantine", "release")["removed"]
    assert ids(build(exits=0), "releasable") == [test]
    assert ids(project.report("quarantine", "release"), "removed") == [test]
    assert not project.report("quarantine", "--write")["added"] and not read_list(project)

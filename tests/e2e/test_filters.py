"""The two commands of `quarantine --framework`, run against each real runner."""

import os

import pytest
from gate_support import day, use_dotnet, write_list
from support import PYTEST_9, TOOLS, need

ODD = 'it\'s (a|b) $x "größe" [1]* \\d › z'


def split(project, framework, listed):
    """Returns the labels of the tests that the gating run and the nightly run executed."""
    expired = {"id": "expired::entry", "expires": day(-1)}
    write_list(project, expired, *({"id": test, "expires": day(1)} for test in listed))
    script = project.jostle("quarantine", "list", "--framework", framework, exits=0).stdout
    assert "expired" not in script
    ran = []
    for half in script.split("# The nightly run"):
        trace = project.write("trace", "")
        project.run("sh", "-ec", "#" + half, env={"TRACE": str(trace)}, exits=0)
        ran.append(sorted(trace.read_text().split()))
    return ran


def test_pytest(project):
    project.env["PATH"] = f"{os.path.dirname(PYTEST_9)}:{project.env['PATH']}"
    head = "import os, pytest\ndef ran(label): print(label, file=open(os.getenv('TRACE'), 'a'))\n"
    project.write("test_b.py", head + "def test_add(): ran('file')\n")
    project.write(
        "test_a.py",
        head + "def test_add(): ran('q1')\ndef test_add_more(): ran('prefix')\n"
        "def test_ADD(): ran('case')\n"
        "@pytest.mark.parametrize('label', ['q2', 'other'], ids=['a or \"b\"::c]', 'a'])\n"
        "def test_each(label): ran(label)\n",
    )
    listed = ["test_a.py::test_add", 'test_a.py::test_each[a or "b"::c]]', "test_a.py::test_gone"]
    assert split(project, "pytest", listed) == [["case", "file", "other", "prefix"], ["q1", "q2"]]


@pytest.mark.parametrize("runner", ["jest", "vitest", "mocha", "playwright"])
def test_node_runners(project, runner):
    (project.path / "node_modules").symlink_to(TOOLS / "node-runners/node_modules")
    project.write("package.json", "{}")
    head = {
        "vitest": 'import { describe, it } from "vitest";',
        "playwright": 'const it = require("@playwright/test").test, { describe } = it;',
    }.get(runner, "")
    head += """
    const ran = (label) => () => require("fs").appendFileSync(process.env.TRACE, label + "\\n");
    """
    project.write("playwright.config.js", 'module.exports = { projects: [{ name: "web" }] };')
    project.write("test/b.test.js", head + 'describe("cart", () => { it("adds", ran("file")) });')
    twins = "" if runner == "playwright" else 'it("twin", ran("twin")); it("twin", ran("q3"));'
    project.write(
        "test/a.test.js",
        head
        + f"""
        describe("cart", () => {{
          it("adds", ran("q1"));
          it("adds more", ran("prefix"));
          it("ADDS", ran("case"));
          describe("adds", () => {{ it("two", ran("suite")) }});
          it({ODD!r}, ran("q2"));
          {twins}
        }});
        it("cart adds", ran("joined"));
        """,
    )
    project_name = " [web]" if runner == "playwright" else ""
    listed = [f"test/a.test.js::cart > {title}{project_name}" for title in ("adds", ODD, "twin #2")]
    gating, nightly = split(project, runner, listed)
    assert gating == ["case", "file", "joined", "prefix", "suite"] + ["twin"] * bool(twins)
    assert nightly == ["q1", "q2"] + ["q3"] * bool(twins)


GO_HEAD = """package %s

import (
    "fmt"
    "os"
    "testing"
)

func ran(label string) func(*testing.T) {
    return func(*testing.T) {
        trace, _ := os.OpenFile(os.Getenv("TRACE"), os.O_APPEND|os.O_WRONLY, 0)
        fmt.Fprintln(trace, label)
    }
}
"""


def test_go(project):
    project.env["PATH"] = f"{os.path.dirname(need(TOOLS / 'go/bin/go'))}:{project.env['PATH']}"
    project.env["CGO_ENABLED"] = "0"
    project.write("go.mod", "module shop\n\ngo 1.20\n")
    project.write("b/b_test.go", GO_HEAD % "b" + 'func TestAdd(t *testing.T) { ran("package")(t) }')
    project.write(
        "a_test.go",
        GO_HEAD % "a"
        + """
        func TestAdd(t *testing.T) { ran("q1")(t) }
        func TestAddMore(t *testing.T) { ran("prefix")(t) }
        func TestEach(t *testing.T) {
            t.Run("it's (a|b) [1/c", ran("q2"))
            t.Run("it's a", ran("other"))
            t.Run("twin", ran("twin"))
            t.Run("twin", ran("q3"))
        }
        """,
    )
    names = ["TestAdd", "TestEach", "TestEach/it's_(a|b)_[1/c", "TestEach/twin#01"]
    assert split(project, "go", [f"shop::{name}" for name in names]) == [
        ["other", "package", "prefix", "twin"],
        ["q1", "q2", "q3"],
    ]


DOTNET_SUITE = """
namespace Shop;

[Suite] public class Cart
{
    static void Ran(string label)
    {
        lock (typeof(Cart))
            File.AppendAllText(Environment.GetEnvironmentVariable("TRACE"), label + "\\n");
    }

    [Test] public void Adds() => Ran("q1");
    [Test] public void AddsMore() => Ran("prefix");
    [Rows, Row("it's (a|b) & c=d, $x; 5%2C", "q2"), Row("it's", "other")]
    public void Each(string text, string label) => Ran(label);

    [Suite] public class Inner
    {
        [Test] public void Adds() => Ran("class");
    }
}
"""


@pytest.mark.parametrize(
    ("framework", "case"),
    [
        ("xunit2", 'Each(text: "{}", label: "q2")'),
        ("nunit", 'Each("{}","q2")'),
        ("mstest", 'Each ("{}","q2")'),
    ],
)
def test_dotnet(project, framework, case):
    use_dotnet(project, framework)
    project.write("Cart.cs", DOTNET_SUITE)
    listed = ["Shop.Cart::Adds", "Shop.Cart::" + case.format("it's (a|b) & c=d, $x; 5%2C")]
    assert split(project, "dotnet", listed) == [["class", "other", "prefix"], ["q1", "q2"]]


def test_write_leaves_the_files_that_the_commands_load(project):
    write_list(project, {"id": "a.js::b", "expires": day(1)})
    filters = project.report("quarantine", "--write", "--framework", "mocha", exits=0)
    assert all((project.path / name).read_text() == text for name, text in filters["files"].items())
    assert "a.js::b" in filters["files"][".quarantine/ids.json"]

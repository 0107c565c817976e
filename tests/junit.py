"""Writes JUnit files for the tests of analyze, history and report."""

from xml.sax.saxutils import quoteattr


def case(name, letter="P", message="no", classname="shop.Cart", seconds=1):
    """P passes, F fails, S is skipped, and - is absent."""
    inside = {"F": f"<failure message={quoteattr(message)}/>", "S": "<skipped/>"}.get(letter, "")
    start = f'<testcase classname="{classname}" name={quoteattr(name)} time="{seconds}">'
    return "" if letter == "-" else f"{start}{inside}</testcase>\n"


def suite(*cases, attributes='name="shop"'):
    return f"<testsuite {attributes}>\n{''.join(cases)}</testsuite>\n"


def write_runs(project, histories, prefix="run"):
    """Takes a letter for each run, by test name. Returns the files' names."""
    names = []
    for index, letters in enumerate(zip(*histories.values(), strict=True), 1):
        names.append(f"{prefix}{index}.xml")
        project.write(names[-1], suite(*map(case, histories, letters)))
    return names


def by_name(report):
    lists = (items for items in report["analysis"].values() if isinstance(items, list))
    return {t["name"]: t for items in lists for t in items if isinstance(t, dict) and "id" in t}


def verdicts(report):
    return {name: test["verdict"] for name, test in by_name(report).items()}


def totals(report):
    return [(r["totalPassed"], r["totalFailed"], r["totalSkipped"]) for r in report["runs"]]

"""The verdicts that need no preload library, each on its planted example."""

import pytest
from support import FIXTURES, PYTEST_9

PLANTED = {
    "order": ("order", "OrderDependent", ["test_order.py::test_polluter"]),
    "parallelism": ("workers", "ParallelismDependent", ["test_parallelism.py::test_neighbour"]),
    "resource": ("order,random", "ResourceConflict", ["test_resource.py::test_leak", "port 47811"]),
    "timezone": ("timezone", "TimeZoneDependent", ["Pacific/Kiritimati"]),
    "idempotence": ("repeat", "NotIdempotent", []),
    "leftover": ("repeat", "NotIdempotent", ["ledger.txt"]),
    "crash": ("order", "HostCrash", ["SIGSEGV"]),
    "broken": ("timezone", "ConsistentlyFails", []),
}


@pytest.mark.parametrize("name", PLANTED)
def test_planted_example_is_named_and_its_look_alike_is_not(project, name):
    factors, verdict, culprits = PLANTED[name]
    project.write(f"test_{name}.py", (FIXTURES / f"planted/test_{name}.py").read_text())
    flags = ["--factors", factors, "--runs", 4, "--seed", 1, "--", PYTEST_9]
    [diagnosis] = project.diagnoses("hunt", *flags, exits=1).values()
    assert (diagnosis["verdict"], diagnosis["culprits"]) == (verdict, culprits)
    assert diagnosis["reproVerified"]
    assert diagnosis["nextSteps"]

"""Seeds `random` and NumPy for each test, and prints the seed when a test fails.

Each run draws a new seed. Set JOSTLE_TEST_SEED to repeat one.
"""

import os
import random
import sys
import zlib
from typing import Any, Generator

import pytest

# Kept in the environment, so that parallel workers share it.
SEED = os.environ.setdefault("JOSTLE_TEST_SEED", str(random.randrange(2**32)))


@pytest.fixture(autouse=True)
def jostle_seed(request: Any) -> None:
    # The test's id is part of the seed, so it draws the same values alone as in the suite.
    seed = zlib.crc32(f"{SEED} {request.node.nodeid}".encode())
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport() -> Generator[None, Any, None]:
    report = (yield).get_result()
    if report.failed:
        report.sections.append(("random seed", f"Repeat with JOSTLE_TEST_SEED={SEED}"))

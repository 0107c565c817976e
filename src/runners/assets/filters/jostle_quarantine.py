"""Leaves out the tests in ids.json or, with QUARANTINE=only, all others."""

from __future__ import annotations

import json
import os
from pathlib import Path

import pytest

LISTED = set(json.loads(Path(__file__).with_name("ids.json").read_bytes()))
ONLY = os.environ.get("QUARANTINE") == "only"


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    config.hook.pytest_deselected(items=[i for i in items if (i.nodeid in LISTED) != ONLY])
    items[:] = [i for i in items if (i.nodeid in LISTED) == ONLY]

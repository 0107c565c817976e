"""A very small shop. Three of its tests are flaky, each for another reason."""

from __future__ import annotations

from datetime import datetime

settings = {"tax": 0.2}


def total(prices: list[float]) -> float:
    return round(sum(prices) * (1 + settings["tax"]), 2)


def receipt_date(timestamp: int) -> str:
    return datetime.fromtimestamp(timestamp).strftime("%Y-%m-%d")


def labels(tags: list[str]) -> str:
    return ", ".join(set(tags))

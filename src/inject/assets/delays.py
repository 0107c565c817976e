# The delay runtime for asyncio. Each injected file runs it from a string, without comment lines.
# `await f()` becomes `await __jostle__(ms, site)(f(), jostle=True)`.
#
# It steps the awaited coroutine itself, so code that never suspends stays atomic. A wake-up by a
# timer or a socket is held back before the innermost coroutine sees it, as a slow reply would be.
from __future__ import annotations

import asyncio
import contextlib
import inspect
import os
import random
import sys
import time
import types
import weakref
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

LEAST, MOST = 0, 50
TICK_BUDGET = 1000
REACHED = [path for path in [os.environ.get("JOSTLE_DELAYS_REACHED")] if path]
if TYPE_CHECKING:
    Steps = Generator[Any, Any, Any]


class Ledger:
    """What one event loop has been through. All injected files share it."""

    def __init__(self) -> None:
        # The id of what an await further in has just yielded, and so has already stretched.
        self.claimed = 0
        self.ticks = 0
        self.reserve = 6.0 * MOST
        self.refilled = time.monotonic()
        self.late: weakref.WeakKeyDictionary[Any, float] = weakref.WeakKeyDictionary()
        self.gates: weakref.WeakKeyDictionary[Any, asyncio.Event] = weakref.WeakKeyDictionary()
        self.open: dict[int, int] = {}
        self.rank: dict[int, int] = {}

    def afford(self, ms: float, most_late: float) -> float:
        """Cuts a delay to what the caps leave. A number edited past the range is obeyed."""
        if ms > MOST:
            return ms
        now = time.monotonic()
        self.reserve = min(6.0 * MOST, self.reserve + (now - self.refilled) * 1000 / 3)
        self.refilled = now
        task = asyncio.current_task()
        granted = min(ms, most_late - self.late.get(task, 0))
        if granted < 1 or granted > self.reserve:
            return 0
        self.reserve -= granted
        self.late[task] = self.late.get(task, 0) + granted
        return granted

    def share(self, ms: float, site: int, rank: int) -> float:
        """Calls that overlap wait for different times. Mostly the first is slow."""
        chance = random.Random(ms * 1000 + rank).random()
        slow = (rank == 0) != (ms % 4 == 3) if rank < 2 else chance > 0.5
        return ms if slow or not self.rank[site] else min(ms, LEAST + chance * (ms - LEAST) / 4)


def ledger() -> Ledger | None:
    """None outside an asyncio task, and under a fake clock."""
    loop = asyncio._get_running_loop()
    if loop is None or asyncio.current_task() is None or not inspect.isbuiltin(time.monotonic):
        return None
    clock = getattr(loop.time, "__func__", loop.time)
    if clock is not asyncio.BaseEventLoop.time and type(loop).__module__ != "uvloop":
        return None
    ledgers = vars(sys).setdefault("_jostle_ledgers", weakref.WeakKeyDictionary())
    if loop not in ledgers:
        ledgers[loop] = Ledger()
    found: Ledger = ledgers[loop]
    return found


def waits_on_outside(operand: Any, future: Any) -> bool:
    """Whether a timer, thread or socket will end the wait, rather than other code in the loop."""
    while inspect.iscoroutine(getattr(operand, "cr_await", None)):
        operand = operand.cr_await
    frame = getattr(operand, "cr_frame", None)
    module = frame.f_globals.get("__name__", "") if frame else ""
    if module in ("asyncio.locks", "asyncio.queues") or not asyncio.isfuture(future):
        return False
    if module.startswith("asyncio.") or type(future).__name__ != "Future":
        return True
    loop: Any = future.get_loop()
    callbacks = [callback for callback, _ in future._callbacks or ()]
    return (
        any("_chain_future" in getattr(callback, "__qualname__", "") for callback in callbacks)
        or any(
            getattr(timer._callback, "__self__", None) is future
            or any(argument is future for argument in timer._args or ())
            for timer in getattr(loop, "_scheduled", ())[-200:]
        )
        or len(getattr(loop, "_transports", ())) > 0
    )


def has_rival(book: Ledger) -> bool:
    """A task that is alone in its loop races with nothing, so its allowance is saved."""
    if any(count > 1 for count in book.open.values()):
        return True
    timers = getattr(asyncio.get_running_loop(), "_scheduled", ())
    return any(not timer.cancelled() for timer in timers) or len(asyncio.all_tasks()) > 1


def claim(book: Ledger, steps: Steps) -> Steps:
    """Runs a wait of our own, which the awaits further out must not stretch again."""
    try:
        for future in steps:
            book.claimed = id(future)
            yield future
    finally:
        steps.close()


def hold(book: Ledger, future: Any, ms: float, most_late: float) -> Steps:
    """All that wait for one future pass one gate, and so keep their order."""
    gate = book.gates.get(future)
    if gate is None:
        gate = book.gates[future] = asyncio.Event()
        granted = book.afford(ms, most_late) if ms > MOST or has_rival(book) else 0
        if granted:
            asyncio.get_running_loop().call_later(granted / 1000, gate.set)
        else:
            gate.set()
    yield from claim(book, gate.wait().__await__())


def suspend(
    book: Ledger, operand: Any, future: Any, ms: float, share: Callable[[], float]
) -> Steps:
    """Passes one suspension on to the task, and returns the error to resume with, if any."""
    ours = book.claimed != id(future)
    delayed = ours and future is not None and waits_on_outside(operand, future)
    extra_ticks = int(ms) % 8 if ours and future is None and book.ticks < TICK_BUDGET else 0
    book.ticks += extra_ticks
    error = None
    try:
        try:
            for _ in range(1 + extra_ticks):
                book.claimed = id(future)
                yield future
        except Exception as failure:
            error = failure
        if delayed:
            yield from hold(book, future, share(), ms)
    except BaseException as interruption:
        return interruption
    return error


@types.coroutine
def drive(book: Ledger, operand: Any, ms: float, site: int) -> Steps:
    __tracebackhide__ = True
    steps = operand.__await__()
    rank = book.rank[site] = book.rank[site] + 1 if book.open.get(site) else 0
    book.open[site] = book.open.get(site, 0) + 1
    error = None
    try:
        while True:
            book.claimed = 0
            try:
                future = next(steps) if error is None else steps.throw(error)
            except StopIteration as end:
                return end.value
            error = yield from suspend(
                book, operand, future, ms, lambda: book.share(ms, site, rank)
            )
    except GeneratorExit:
        getattr(steps, "close", lambda: None)()
        raise
    finally:
        book.open[site] -= 1


async def pause(book: Ledger | None, ms: float) -> None:
    if book:
        await asyncio.sleep(book.afford(ms, 4 * MOST) / 1000)


def at(ms: float, site: int, kind: str = "") -> Any:
    if REACHED:
        with contextlib.suppress(Exception):
            os.mkdir(REACHED.pop())
    if kind == "pause":
        return pause(ledger() if ms >= 0 else None, ms)

    def stretch(operand: Any, jostle: bool) -> Any:
        book = ledger() if ms >= 0 and hasattr(operand, "__await__") else None
        return drive(book, operand, ms, site) if book else operand

    return stretch

"""Forks a pytest that has started up, once per trial; trial/warm.h gives the protocol."""

from __future__ import annotations

import array
import contextlib
import ctypes
import gc
import importlib
import inspect
import json
import os
import signal
import socket
import time
from typing import Any, Callable

LINUX_CAPABILITY_VERSION_3 = 0x20080522
# What pytest imports later in every run, whatever the project.
ALWAYS_IMPORTED = ("pdb", "faulthandler", "readline", "getpass", "email.parser")

libc = ctypes.CDLL(None, use_errno=True)


def receive(connection: socket.socket) -> tuple[Any, list[int]]:
    data, ancillary, _, _ = connection.recvmsg(1 << 16, socket.CMSG_SPACE(64))
    return json.loads(data), list(array.array("i", ancillary[0][2]))


def enter_trial(connection: socket.socket) -> None:
    request, (output, *namespaces) = receive(connection)
    os.setpgid(0, 0)
    connection.send(b"%d" % os.getpid())
    folder = os.getcwd()
    for namespace in namespaces:
        if libc.setns(namespace, 0) != 0:
            raise OSError(ctypes.get_errno(), "cannot enter the trial's view")
        os.close(namespace)
    if os.geteuid() != 0:
        # Joining a user namespace grants every capability, and only exec would drop them.
        libc.capset((ctypes.c_uint32 * 2)(LINUX_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)())
    os.chdir(folder)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    for name, value in request["env"].items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    time.tzset()


def serve(path: str) -> Callable[[int], None]:
    """Returns only in a fork, with the function that ends its trial."""
    for name in ALWAYS_IMPORTED:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    # The first failure that pytest shows makes `inspect` index every module. Do that once, here.
    inspect.getmodule(serve.__code__)
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(path)
    listener.listen(64)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # The collector would otherwise touch, and so copy, every page in every fork.
    gc.freeze()
    while True:
        connection, _ = listener.accept()
        if os.fork() == 0:
            break
        connection.close()

    listener.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    enter_trial(connection)
    send, leave = connection.send, os._exit

    def leave_fork(status: int) -> None:
        send(b"%d" % status)
        leave(status)

    return leave_fork

"""Waiting for conditions, and ending process trees."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path
from typing import Callable, Iterable, Optional, TypeVar

T = TypeVar("T")

# Long enough for a healthy server to leave by itself, which releases its shared memory.
GRACE_S = 10.0


class LabError(Exception):
    """A failure whose message can be shown to the user as it is."""


def wait_until(probe: Callable[[], Optional[T]], what: str, timeout: float = 30.0,
               interval: float = 0.05) -> T:
    """Returns the first true value of probe(); what completes "timed out waiting for"."""
    deadline = time.monotonic() + timeout
    while True:
        value = probe()
        if value:
            return value
        if time.monotonic() > deadline:
            raise LabError(f"timed out after {timeout:g} s waiting for {what}")
        time.sleep(interval)


def parents() -> dict[int, int]:
    """Every living process, with its parent. Zombies have ended, and are left out."""
    rows = []
    if Path("/proc/self/stat").exists():
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError, IndexError):
                stat = Path("/proc", pid, "stat").read_text(errors="replace")
                rows.append([pid, *stat.rpartition(") ")[2].split()[:2]])
    else:
        listing = subprocess.check_output(["ps", "-A", "-o", "pid=", "-o", "state=", "-o", "ppid="])
        rows = [line.split() for line in listing.decode().splitlines()]
    return {int(row[0]): int(row[2]) for row in rows if len(row) == 3 and row[1][0] != "Z"}


def family(pid: int) -> list[int]:
    """A process and its descendants, each parent before its children."""
    table = parents()
    found = [pid] if pid in table else []
    for member in found:
        found.extend(child for child, parent in table.items() if parent == member)
    return found


def send(pids: Iterable[int], signum: int) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signum)


def end_family(pid: int, signum: int) -> None:
    """Asks a process to leave, even a stopped one, and kills what remains of it and its own."""
    members = family(pid)
    send(members[:1], signum)
    send(members, signal.SIGCONT)
    try:
        wait_until(lambda: pid not in parents(), "a process to end", GRACE_S)
    except LabError:
        members = family(pid)
    send(set(members) & set(parents()), signal.SIGKILL)

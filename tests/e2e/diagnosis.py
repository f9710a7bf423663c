"""Puts a server under one of contrib/loads, and gathers what keytop says about it.

There are three levels of access:
    super     a superuser, with pg_buffercache and pageinspect
    monitor   pg_monitor, with pg_buffercache: what a managed service gives
    bare      pg_monitor, with no extension
"""

import contextlib
import json
import re
from dataclasses import dataclass

import pytest

from lab import Cluster, LabError, Load, load_names, read_load, wait_until

LEVELS = ("super", "monitor", "bare")
NO_FINDING = ("healthy", "insufficient_data", "no_access")

# The window within which keytop promises a verdict. A quick run waits for as long as it takes.
PROMISED_S = 5
PATIENCE_S = 30
# How long a load that is no finding must go without one.
QUIET_REPORTS = 7

# One that inference must name, and three where the obvious inference is wrong.
QUICK_BARE = ("serial", "foreign-key-parent", "sequence-beside-inserts", "tenant-key")
# Between them these use every probe, and the wait names that changed.
ON_EVERY_VERSION = ("serial", "durable-commits", "hot-row", "forgotten-transaction",
                    "absent-standby")
# With few cores, the scheduler decides whether the first two form their queue. The others take a
# path through the rules that another load takes too.
ONLY_THOROUGH = ("serial-single-rows", "queue-consumers", "cold-reads", "rewritten-table")
UNDER_SANITIZERS = ("quoted-names", "forgotten-transaction", "absent-standby")


def is_quiet(load):
    return not set(load.expect.verdicts) - {"healthy"}


def load_parameters():
    for load in map(read_load, load_names()):
        # Other tests beside a quiet load could give it a real queue.
        alone = load.saturates or is_quiet(load)
        marks = [pytest.mark.load if alone else pytest.mark.xdist_group(load.name)]
        if load.name in UNDER_SANITIZERS:
            marks.append(pytest.mark.sanitize)
        if load.name in ON_EVERY_VERSION:
            marks.append(pytest.mark.versions)
        yield pytest.param(load, id=load.name, marks=marks)


def fault(load, level, report):
    """What is wrong with a report, or None."""
    expect, verdict = load.expect, report["verdict"]
    confirmed = verdict["confidence"] == "confirmed"
    found = {verdict["id"], *(other["id"] for other in report["secondary"])}
    wanted = set(expect.secondary)
    if level == "bare" and expect.needs_pages:
        wanted.clear()
        if confirmed and verdict["id"] not in ("page_contention", *expect.secondary):
            return "confirmed without a look at pages"
        if verdict["id"] == "page_contention" and not expect.named_without_pages:
            return None if verdict["key_is_cause"] is None else "key_is_cause should be null"
    if verdict["id"] in expect.never or verdict["id"] == "insufficient_data":
        return f"must not be {verdict['id']}"
    if expect.verdicts and verdict["id"] not in expect.verdicts:
        return "should be " + " or ".join(expect.verdicts)
    if wanted - found:
        return "should also find " + " and ".join(wanted - found)
    if expect.key_is_cause not in (None, verdict["key_is_cause"]):
        return f"key_is_cause should be {expect.key_is_cause}"
    if expect.object and not re.search(expect.object, verdict["object"] or ""):
        return f"the object should match {expect.object}"
    if expect.database not in (None, verdict["database"]):
        return f"the database should be {expect.database}"
    if level == "super" and expect.needs_pages and not confirmed:
        return "should be confirmed"
    return None


def describe(report):
    verdict = report["verdict"]
    waits = ", ".join(f"{wait['name']} {wait['sessions']}" for wait in report["waits"][:3])
    return f"{verdict['id']} ({verdict['confidence']}) on {verdict['object']}; {waits}"


@dataclass
class Diagnosis:
    """The load has stopped; its server is still up. Each level's last report is its answer."""

    load: Load
    cluster: Cluster
    reports: dict


def flags(load, server, level):
    return server.flags(load.role or ("postgres" if level == "super" else "watcher"))


def watch_until_right(keytop, load, server, levels):
    watchers = {level: keytop.start(*flags(load, server, level), "-b", "--json")
                for level in levels}
    answers = {}

    def answered():
        for level in set(levels) - set(answers):
            assert watchers[level].process.poll() is None, watchers[level].stderr
            reports = watchers[level].reports()
            if (len(reports) >= (QUIET_REPORTS if is_quiet(load) else 1)
                    and not fault(load, level, reports[-1])):
                answers[level] = reports
        return len(answers) == len(levels)

    with contextlib.suppress(LabError):  # the tests say what was wrong
        wait_until(answered, "the right verdict", PATIENCE_S, interval=0.1)
    reports = {level: answers.get(level) or watchers[level].reports() for level in levels}
    for watcher in watchers.values():
        watcher.stop()
    return reports


def watch_for_the_promised_time(keytop, load, server, levels, recordings=None):
    def record(level):
        return ("--force", "--record", recording(recordings, load, level)) if recordings else ()

    watchers = {level: keytop.start(*flags(load, server, level), *record(level),
                                    "--report", "--json", "-T", PROMISED_S) for level in levels}
    for watcher in watchers.values():
        assert watcher.wait() == 0, watcher.stderr
    return {level: [json.loads("".join(watcher.lines))] for level, watcher in watchers.items()}


def recording(directory, load, level):
    return directory / f"{load.name}-{level}.ktop"


def diagnose(keytop, cluster, load, thorough, watch=None):
    watch = watch or (watch_for_the_promised_time if thorough else watch_until_right)
    levels = ("super", "monitor") if thorough or load.expect.needs_pages else ("monitor",)
    load.prepare(cluster)
    with load.running(cluster) as run:
        reports = watch(keytop, load, run.server, levels)
        if thorough or load.name in QUICK_BARE:
            load.drop_extensions(cluster)
            reports.update(watch(keytop, load, run.server, ("bare",)))
        run.check()
    return Diagnosis(load, cluster, reports)

"""The real binary names the cause of each load in contrib/loads, and keeps to its verdict."""

import pytest

from diagnosis import NO_FINDING, describe, fault, is_quiet
from lab import read_load, wait_until

FOLLOWS_WITHIN_S = 10


def test_the_verdict_is_right(diagnosis):
    for level, reports in diagnosis.reports.items():
        wrong = fault(diagnosis.load, level, reports[-1])
        assert not wrong, f"{level}: {wrong}, but is {describe(reports[-1])}"


def test_no_false_alarm_comes_before_it(diagnosis):
    expect = diagnosis.load.expect
    for level, reports in diagnosis.reports.items():
        for report in reports:
            verdict, seen = report["verdict"], f"{level}: {describe(report)}"
            assert verdict["id"] not in expect.never, seen
            if expect.verdicts and is_quiet(diagnosis.load):
                assert verdict["id"] in NO_FINDING, seen
            if verdict["confidence"] == "confirmed" and verdict["key_is_cause"]:
                assert verdict["id"] in (expect.verdicts or [verdict["id"]]), seen


def test_the_verdict_shows_its_proof(diagnosis):
    for level, reports in diagnosis.reports.items():
        report = reports[-1]
        verdict = report["verdict"]
        assert verdict["summary"]
        assert (report["active_sessions"] is None) == (verdict["id"] == "no_access")
        if verdict["id"] not in NO_FINDING:
            assert verdict["evidence"] and verdict["advice"], f"{level}: {describe(report)}"
        if level == "bare" and diagnosis.load.expect.needs_pages:
            assert any("pg_buffercache" in (probe["fix"] or "") for probe in report["unavailable"])


def seconds_until(watcher, verdict):
    """Counted in reports, which come once a second."""
    start = len(watcher.lines)
    watcher.wait_for_report(lambda report: report["verdict"]["id"] == verdict)
    return [report["verdict"]["id"] for report in watcher.reports()[start:]].index(verdict)


@pytest.mark.load
def test_the_verdict_holds_and_then_follows_a_change(keytop, cluster, thorough):
    first, second = read_load("serial"), read_load("hot-row")
    first.prepare(cluster)
    second.prepare(cluster)
    watcher = keytop.start(*cluster.flags("watcher"), "-b", "--json")
    with first.running(cluster):
        assert seconds_until(watcher, "rightmost_leaf") <= FOLLOWS_WITHIN_S
        start, seconds = len(watcher.lines), 60 if thorough else 12
        wait_until(lambda: len(watcher.lines) >= start + seconds, "the reports", seconds + 30)
        held = {(report["verdict"]["id"], report["verdict"]["object"])
                for report in watcher.reports()[start:]}
        assert held == {("rightmost_leaf", "public.orders_pkey")}
    with second.running(cluster):
        assert seconds_until(watcher, "row_lock") <= FOLLOWS_WITHIN_S
    assert seconds_until(watcher, "healthy") <= FOLLOWS_WITHIN_S

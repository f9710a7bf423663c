"""The dashboard and comparisons give SQL Server what they give PostgreSQL."""

import json
import re

import pytest

from expectation import wait_for_case
from lab import wait_until


def test_the_dashboard_finds_the_last_page_within_its_default_budget(serve, keytop, terminal):
    server = serve("last-page-option-on")
    screen = terminal([keytop.path, *server.flags()], size=(120, 40), env=server.env)
    text = screen.wait_for("Rightmost-leaf contention on dbo.orders.PK_orders", 60)
    for wait in ("PAGELATCH_EX", "BTREE_INSERT_FLOW_CONTROL", "WRITELOG", "PAGEIOLATCH_SH"):
        assert wait in text


def test_density_is_read_only_on_request_and_can_be_cancelled(serve, keytop, terminal):
    server = serve("random-guid")
    screen = terminal([keytop.path, *server.flags(), "--budget", 100, "--rate", 2], size=(140, 40),
                      env=server.env)
    screen.press("4")
    screen.wait_for("dbo.orders.PK_orders")
    assert not server.reads["dm_db_index_physical_stats"]
    server.faults["dm_db_index_physical_stats"] = "stall"
    screen.press("d", "y")
    wait_until(lambda: server.reads["dm_db_index_physical_stats"], "the index to be read")
    screen.press("Escape")
    wait_until(lambda: server.cancellations, "the cancel")
    server.faults.clear()
    screen.press("d", "y")
    screen.wait_for(re.compile("68%.*99%", re.S))
    assert server.connections == 2


def test_the_option_is_credited_with_what_it_gained_and_no_more(serve, watch, keytop):
    servers = {"off": serve("last-page"), "on": serve("last-page-option-on")}
    runs = {label: watch(server, "--record", f"{label}.ktop") for label, server in servers.items()}
    for label, running in runs.items():
        wait_for_case(running, servers[label])
    for running in runs.values():
        running.wait_for_report(lambda report: report["verdict_held_s"] >= 6)
        assert running.stop() == 0
    comparison = keytop.run("--compare", "off.ktop", "on.ktop", "--json").stdout
    off, on = json.loads(comparison)["variants"]
    assert on["change"]["throughput_pct"] == pytest.approx(17, abs=6)
    # PAGELATCH_EX has more than halved, but flow control is the same queue.
    before, after = (variant["cost"]["class_ms"]["page_latch"] for variant in (off, on))
    assert after / before == pytest.approx(0.86, abs=0.06)

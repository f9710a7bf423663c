"""Where looking would cost the server too much, keytop looks less and says so."""

import re

from trouble import (JOBS_BLOCKED, LAST_LEAF, let_pass, lock_queue, page_queue, unavailable,
                     verdict_is, watch)


def test_the_rate_follows_the_load_up_to_the_limit(keytop, cluster):
    watcher = watch(keytop, *cluster.flags("watcher"), "--rate", 5, "--budget", 50)
    watcher.wait_for_report(lambda r: verdict_is("healthy")(r) and r["sample_hz"] < 2.5)
    lock_queue(cluster)
    watcher.wait_for_report(lambda report: JOBS_BLOCKED(report) and report["sample_hz"] > 3)
    assert max(report["samples"] for report in watcher.reports()) <= 5 * 6 + 1


def test_a_small_budget_slows_the_samples_and_keeps_the_verdict(keytop, cluster):
    lock_queue(cluster)
    watcher = watch(keytop, *cluster.flags("watcher"), "--budget", 0.3)
    watcher.wait_for_report(lambda report: JOBS_BLOCKED(report) and report["sample_hz"] < 7, 60)
    assert all(map(JOBS_BLOCKED, let_pass(watcher, 3)))


def test_a_huge_cache_is_scanned_only_when_the_user_asks(keytop, terminal, new_cluster):
    cluster = new_cluster()
    page_queue(cluster)
    cluster.sql("alter role watcher set log_statement = 'all';"
                "alter function pg_size_bytes rename to true_size_bytes;"
                "create function pg_catalog.pg_size_bytes(text) returns int8 language sql as"
                " $$ select true_size_bytes('200GB') $$")
    options = [*cluster.flags("watcher"), "-d", "shop"]
    report = watch(keytop, *options).wait_for_report(LAST_LEAF, 60)
    assert report["verdict"]["confidence"] == "likely"
    assert re.search(r"200 GB .* about .*s and .* GB of memory",
                     unavailable(report)["hot_pages"]["reason"])
    screen = terminal([keytop.path, *options], size=(160, 40))
    screen.wait_for("likely")
    assert "pinning_backends" not in cluster.log()
    screen.press("3", "f")
    screen.wait_for("of memory")
    screen.press("y")
    screen.wait_for(lambda _: "pinning_backends" in cluster.log())

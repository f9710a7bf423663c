TESTS += tests/check-includes
EXTRA_DIST += tests/check-includes tests/run tests/score tests/pytest.ini tests/README.md \
	tests/e2e tests/mssql tests/package \
	.clang-format .clang-tidy .flake8

# make bench BENCH="calm --seconds 30" runs one part; BENCH=--help lists them.
EXTRA_DIST += tests/bench/meters.py tests/bench/run
EXTRA_PROGRAMS = tests/bench/day
CLEANFILES += tests/bench/day

.PHONY: bench
bench: all
	$(MAKE) $(AM_MAKEFLAGS) tests/bench/day
	$(srcdir)/tests/bench/run $(BENCH)

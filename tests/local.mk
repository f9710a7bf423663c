TESTS += tests/check-includes
EXTRA_DIST += tests/check-includes tests/run tests/score tests/pytest.ini tests/README.md \
	tests/e2e tests/mssql tests/package \
	.clang-format .clang-tidy .flake8

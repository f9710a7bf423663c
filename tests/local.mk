TESTS += tests/check-includes
EXTRA_DIST += tests/check-includes tests/run tests/pytest.ini tests/e2e tests/mssql \
	.clang-format .clang-tidy .flake8

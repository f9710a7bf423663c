EXTRA_DIST += contrib

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

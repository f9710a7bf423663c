EXTRA_DIST += LICENSE contrib

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

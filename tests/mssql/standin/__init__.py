"""A stand-in for SQL Server: speaks TDS 7.4 and executes T-SQL on PostgreSQL."""

import os
import sys

# Where install-deps puts sqlglot.
_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
sys.path.insert(0, os.path.join(_cache, "keytop", "python"))

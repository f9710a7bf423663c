-- $1: pg_buffercache's schema.
SELECT reldatabase, reltablespace, relfilenode, relforknumber, relblocknumber, pinning_backends
FROM $1.pg_buffercache
WHERE pinning_backends > 0 AND relfilenode IS NOT NULL
ORDER BY pinning_backends DESC
LIMIT 40;

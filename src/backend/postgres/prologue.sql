-- Starts every message. The statements of one message are one transaction, which ends with it even
-- on an error, so these settings never outlive it and nothing leaks through a pooler.
-- $1: statement_timeout in ms. $2: work_mem in kB.
/* keytop */
SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY;
SET LOCAL search_path = pg_catalog, pg_temp;
SET LOCAL statement_timeout = $1;
SET LOCAL lock_timeout = 50;
SET LOCAL work_mem = $2;
SET LOCAL jit = off;
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL bytea_output = escape;

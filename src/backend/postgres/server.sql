SELECT d.oid, current_user, current_setting('server_version'),
	pg_is_in_recovery(),
	pg_size_bytes(current_setting('shared_buffers')),
	current_setting('block_size'),
	current_setting('is_superuser')::bool,
	pg_has_role('pg_read_all_stats', 'USAGE'),
	current_setting('track_activities')::bool,
	current_setting('track_counts')::bool,
	to_regproc('aurora_version') IS NOT NULL,
	pg_backend_pid(), inet_client_port()
FROM pg_database d
WHERE d.datname = current_database();

SELECT name, current_setting(name, true)
FROM unnest('{synchronous_commit, synchronous_standby_names, full_page_writes, wal_compression,
	wal_buffers, max_wal_size, gin_pending_list_limit, max_locks_per_transaction,
	track_io_timing, track_wal_io_timing, max_connections}'::text[]) name;

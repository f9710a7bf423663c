-- Fails without the permission to see other sessions, which is how keytop finds that out.
SELECT i.committed_target_kb, i.max_workers_count,
	(SELECT COUNT(*) FROM sys.dm_os_schedulers WHERE status = N'VISIBLE ONLINE') AS schedulers,
	(SELECT MIN(encrypt_option) FROM sys.dm_exec_connections
		WHERE session_id = @@SPID) AS encrypted
FROM sys.dm_os_sys_info AS i;

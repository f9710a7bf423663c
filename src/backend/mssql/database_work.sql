-- Cumulative, despite the names. keytop's own queries write nothing, so they are not counted.
SELECT RTRIM(instance_name) AS database_key,
	MAX(CASE WHEN counter_name = N'Write Transactions/sec' THEN cntr_value END) AS commits,
	MAX(CASE WHEN counter_name = N'Log Bytes Flushed/sec' THEN cntr_value END) AS log_bytes
FROM sys.dm_os_performance_counters
WHERE RTRIM(object_name) LIKE N'%:Databases'
	AND counter_name IN (N'Write Transactions/sec', N'Log Bytes Flushed/sec')
	AND instance_name NOT IN (N'_Total', N'tempdb', N'mssqlsystemresource')
GROUP BY instance_name;

-- The connected replicas that commits wait for.
SELECT DISTINCT r.replica_server_name AS name
FROM sys.dm_hadr_availability_replica_states AS s
JOIN sys.availability_replicas AS r ON r.replica_id = s.replica_id
WHERE s.is_local = 0 AND s.connected_state = 1 AND r.availability_mode = 1
ORDER BY name;

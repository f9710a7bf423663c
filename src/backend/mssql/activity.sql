DECLARE @texts int;
-- Users' requests, by wait, database and statement. The server bills a runnable request's time to
-- the wait that it has just left, so that is its wait here too. Only the largest groups get their
-- text, which costs a cache lookup each. FreeTDS drops the connection if an nvarchar(max) ends in
-- half a character, hence the cast.
WITH request AS (
	SELECT r.database_id, r.sql_handle, r.query_hash,
		r.statement_start_offset / 2 AS first_char, r.statement_end_offset / 2 AS last_char,
		CASE WHEN r.status = N'runnable' THEN r.last_wait_type ELSE r.wait_type END AS wait_type,
		CASE WHEN r.query_hash <> 0x0000000000000000 THEN NULL ELSE r.sql_handle END AS batch
	FROM sys.dm_exec_requests AS r
	JOIN sys.dm_exec_sessions AS s ON s.session_id = r.session_id
	WHERE s.is_user_process = 1 AND s.session_id <> @@SPID
		AND (COALESCE(s.program_name, N'') <> N'keytop' OR s.login_name <> SUSER_SNAME())
), counted AS (
	SELECT database_id, sql_handle, first_char, last_char, wait_type,
		COUNT(*) OVER (PARTITION BY wait_type, database_id, query_hash, batch) AS sessions,
		ROW_NUMBER() OVER (PARTITION BY wait_type, database_id, query_hash, batch
			ORDER BY first_char) AS member
	FROM request
), ranked AS (
	SELECT database_id, sql_handle, first_char, last_char, wait_type, sessions,
		ROW_NUMBER() OVER (ORDER BY sessions DESC) AS place
	FROM counted
	WHERE member = 1
)
SELECT g.wait_type, DB_NAME(g.database_id) AS database_name, g.sessions,
	CAST(SUBSTRING(t.text, g.first_char + 1,
		CASE WHEN g.last_char - g.first_char BETWEEN 1 AND 999
			THEN g.last_char - g.first_char + 1 ELSE 1000 END) AS nvarchar(1000)) AS statement_text
FROM ranked AS g
OUTER APPLY sys.dm_exec_sql_text(CASE WHEN g.place <= 32 AND @texts = 1 THEN g.sql_handle END) AS t;

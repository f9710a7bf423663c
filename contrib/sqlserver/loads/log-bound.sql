-- A commit for each small update. Expect commit_io, unless the log is in memory or the database
-- forces delayed durability. Each session has a row that fills a page, so they share only the log.
CREATE TABLE keytop_load.counters (
	session_id int CONSTRAINT PK_counters PRIMARY KEY CLUSTERED,
	total bigint NOT NULL,
	padding char(7000) NOT NULL
);
GO
CREATE PROCEDURE keytop_load.step AS
BEGIN
	UPDATE keytop_load.counters SET total += 1 WHERE session_id = @@SPID;
	IF @@ROWCOUNT = 0
		INSERT INTO keytop_load.counters (session_id, total, padding) VALUES (@@SPID, 0, '');
END;

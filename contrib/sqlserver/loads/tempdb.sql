-- Temporary tables that the server cannot cache, because they are altered after their creation.
-- Expect tempdb_metadata, or page_allocation where tempdb has few files or the server is older
-- than 2022. Memory-optimized tempdb metadata cures the former.
CREATE PROCEDURE keytop_load.step AS
BEGIN
	CREATE TABLE #basket (id int NOT NULL, padding char(7000) NOT NULL);
	CREATE CLUSTERED INDEX by_id ON #basket (id);
	INSERT INTO #basket (id, padding) VALUES (1, ''), (2, ''), (3, '');
	DROP TABLE #basket;
END;

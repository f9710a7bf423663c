DECLARE @id bigint;
SELECT DB_NAME(CAST(@id AS int)) AS answer;

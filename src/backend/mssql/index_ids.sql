DECLARE @schema_name nvarchar(128), @table_name nvarchar(128), @index_name nvarchar(128);
-- A heap has no name.
SELECT i.object_id, i.index_id
FROM sys.indexes AS i
JOIN sys.objects AS o ON o.object_id = i.object_id
JOIN sys.schemas AS s ON s.schema_id = o.schema_id
WHERE s.name = @schema_name AND o.name = @table_name AND COALESCE(i.name, N'') = @index_name;

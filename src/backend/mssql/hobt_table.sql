DECLARE @id bigint;
-- A key lock names a heap or B-tree, not its table.
SELECT object_id AS answer FROM sys.partitions WHERE hobt_id = @id;

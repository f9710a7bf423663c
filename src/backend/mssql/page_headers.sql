-- 2019 and later. A last page stays last for milliseconds, so one statement both finds the crowded
-- pages and reads them. A read may queue for the latch: hence only a few pages, each once, and no
-- allocation page. DETAILED is the mode that is documented to fill every column.
SELECT w.db_id, w.file_id, w.page_id, w.tasks, h.page_type, h.page_level, h.object_id, h.index_id,
	h.prev_page_page_id, h.next_page_page_id
FROM (
	SELECT TOP (8) c.db_id, c.file_id, c.page_id, COUNT(*) AS tasks
	FROM sys.dm_exec_requests AS r
	CROSS APPLY sys.fn_PageResCracker(r.page_resource) AS c
	WHERE r.page_resource IS NOT NULL AND r.wait_type LIKE N'PAGELATCH[_]%'
		AND c.page_id % 8088 <> 0 AND c.page_id % 511232 > 7
		AND HAS_DBACCESS(DB_NAME(c.db_id)) = 1
	GROUP BY c.db_id, c.file_id, c.page_id
	ORDER BY COUNT(*) DESC
) AS w
CROSS APPLY sys.dm_db_page_info(w.db_id, w.file_id, w.page_id, 'DETAILED') AS h;

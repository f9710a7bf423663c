DECLARE @pages int;
-- 2019 and later. A last page stays last for milliseconds, so one statement both finds the crowded
-- pages and reads them. A read may queue for the latch: hence only a few pages, one step to the
-- right of each, and no allocation page. NULL is no valid page, so a page without a successor steps
-- to the file's header. DETAILED is the mode that is documented to fill every column.
SELECT w.db_id, w.file_id, w.page_id, w.tasks, h.page_type, h.page_level, h.object_id, h.index_id,
	h.prev_page_page_id AS prev_page,
	h.next_page_file_id AS next_file, h.next_page_page_id AS next_page,
	n.page_level AS next_level,
	n.next_page_file_id AS far_file, n.next_page_page_id AS far_page
FROM (
	SELECT TOP (@pages) c.db_id, c.file_id, c.page_id, COUNT(*) AS tasks
	FROM sys.dm_exec_requests AS r
	CROSS APPLY sys.fn_PageResCracker(r.page_resource) AS c
	WHERE r.page_resource IS NOT NULL AND r.wait_type LIKE N'PAGELATCH[_]%'
		AND c.page_id > 3 AND c.page_id % 8088 <> 0 AND c.page_id % 511232 NOT IN (0, 1, 6, 7)
		AND HAS_DBACCESS(DB_NAME(c.db_id)) = 1
	GROUP BY c.db_id, c.file_id, c.page_id
	ORDER BY COUNT(*) DESC
) AS w
CROSS APPLY sys.dm_db_page_info(w.db_id, w.file_id, w.page_id, 'DETAILED') AS h
OUTER APPLY sys.dm_db_page_info(w.db_id,
	CASE WHEN h.next_page_page_id > 0 THEN h.next_page_file_id ELSE w.file_id END,
	COALESCE(h.next_page_page_id, 0), 'DETAILED') AS n;

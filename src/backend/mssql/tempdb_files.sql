-- Zero without VIEW ANY DEFINITION. Azure SQL Database has no sys.master_files.
SELECT COUNT(*) AS files FROM sys.master_files WHERE database_id = 2 AND type = 0;

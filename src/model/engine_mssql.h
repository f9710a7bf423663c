/* SQL Server's releases by their major version, and the settings that keytop keeps. */
#ifndef KEYTOP_MODEL_ENGINE_MSSQL_H
#define KEYTOP_MODEL_ENGINE_MSSQL_H

enum {
	MSSQL_2019 = 15,
	MSSQL_2022 = 16
};

#define MSSQL_MAX_WORKERS "max_worker_threads"
#define MSSQL_TEMPDB_FILES "tempdb_data_files"
#define MSSQL_TEMPDB_IN_MEMORY "tempdb_metadata_memory_optimized"

#endif

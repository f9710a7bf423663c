/* What to try on SQL Server. */
#include "analyze/advice.h"

const struct advice_table advice_mssql = {
	.engine = &engine_mssql,
	.advisers = {
		[VERDICT_RIGHTMOST_LEAF] = advise_fewer_writers,
		[VERDICT_LEFTMOST_LEAF] = advise_fewer_writers,
	},
};

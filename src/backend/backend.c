#include "backend/backend.h"

#include "config.h"

extern const struct backend backend_postgres, backend_mssql;

const struct backend *const backends[] = {
#ifdef HAVE_LIBPQ
	&backend_postgres,
#endif
#ifdef HAVE_FREETDS
	&backend_mssql,
#endif
	NULL,
};

const struct backend *backend_for(const struct engine *engine)
{
	for (const struct backend *const *backend = backends; *backend; backend++)
		if ((*backend)->engine == engine)
			return *backend;
	return NULL;
}

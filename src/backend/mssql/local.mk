mssql_queries =

EXTRA_DIST += $(mssql_queries)

if HAVE_FREETDS
libkeytop_a_SOURCES +=

BUILT_SOURCES += src/backend/mssql/queries.h
CLEANFILES += src/backend/mssql/queries.h
src/backend/mssql/queries.h: $(mssql_queries) src/backend/embed-sql Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	(cd $(srcdir) && src/backend/embed-sql $(mssql_queries)) >$@.tmp && mv $@.tmp $@
endif

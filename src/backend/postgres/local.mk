postgres_queries =

EXTRA_DIST += $(postgres_queries)

if HAVE_LIBPQ
libkeytop_a_SOURCES +=

BUILT_SOURCES += src/backend/postgres/queries.h
CLEANFILES += src/backend/postgres/queries.h
src/backend/postgres/queries.h: $(postgres_queries) src/backend/embed-sql Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	(cd $(srcdir) && src/backend/embed-sql $(postgres_queries)) >$@.tmp && mv $@.tmp $@
endif

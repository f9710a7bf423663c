postgres_queries = \
	src/backend/postgres/activity.sql \
	src/backend/postgres/counters.sql \
	src/backend/postgres/databases.sql \
	src/backend/postgres/density.sql \
	src/backend/postgres/describe.sql \
	src/backend/postgres/edges.sql \
	src/backend/postgres/epilogue.sql \
	src/backend/postgres/extensions.sql \
	src/backend/postgres/log_position.sql \
	src/backend/postgres/log_stats_14.sql \
	src/backend/postgres/log_stats_18.sql \
	src/backend/postgres/pages.sql \
	src/backend/postgres/prologue.sql \
	src/backend/postgres/sample.sql \
	src/backend/postgres/server.sql \
	src/backend/postgres/sessions.sql \
	src/backend/postgres/sizes.sql \
	src/backend/postgres/standbys.sql \
	src/backend/postgres/survey.sql \
	src/backend/postgres/touches.sql \
	src/backend/postgres/usage.sql

EXTRA_DIST += $(postgres_queries)

if HAVE_LIBPQ
libkeytop_a_SOURCES += \
	src/backend/postgres/activity.c \
	src/backend/postgres/catalog.c \
	src/backend/postgres/catalog.h \
	src/backend/postgres/conn.c \
	src/backend/postgres/conn.h \
	src/backend/postgres/connect.c \
	src/backend/postgres/connect.h \
	src/backend/postgres/counters.c \
	src/backend/postgres/database.c \
	src/backend/postgres/database.h \
	src/backend/postgres/density.c \
	src/backend/postgres/describe.c \
	src/backend/postgres/describe.h \
	src/backend/postgres/encoding.c \
	src/backend/postgres/encoding.h \
	src/backend/postgres/extension.c \
	src/backend/postgres/extension.h \
	src/backend/postgres/pages.c \
	src/backend/postgres/position.c \
	src/backend/postgres/position.h \
	src/backend/postgres/query.c \
	src/backend/postgres/query.h \
	src/backend/postgres/server.c \
	src/backend/postgres/traffic.c

BUILT_SOURCES += src/backend/postgres/queries.h
CLEANFILES += src/backend/postgres/queries.h
src/backend/postgres/queries.h: $(postgres_queries) src/backend/embed-sql Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	(cd $(srcdir) && src/backend/embed-sql $(postgres_queries)) >$@.tmp && mv $@.tmp $@
endif

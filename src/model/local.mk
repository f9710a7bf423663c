libkeytop_a_SOURCES += \
	src/model/engine.c \
	src/model/engine.h \
	src/model/engine_mssql.c \
	src/model/engine_mssql.h \
	src/model/engine_postgres.c \
	src/model/object.c \
	src/model/object.h \
	src/model/record.c \
	src/model/record.h \
	src/model/waits.c \
	src/model/waits.h \
	src/model/waits_mssql.c \
	src/model/waits_postgres.c

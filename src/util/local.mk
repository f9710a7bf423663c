libkeytop_a_SOURCES += \
	src/util/arena.c \
	src/util/arena.h \
	src/util/base.c \
	src/util/base.h \
	src/util/buffer.c \
	src/util/buffer.h \
	src/util/clock.c \
	src/util/clock.h \
	src/util/error.c \
	src/util/error.h \
	src/util/format.c \
	src/util/format.h \
	src/util/map.c \
	src/util/map.h \
	src/util/text.c \
	src/util/text.h \
	src/util/wakeup.c \
	src/util/wakeup.h

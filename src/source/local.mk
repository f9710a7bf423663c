libkeytop_a_SOURCES += \
	src/source/collector.c \
	src/source/collector.h \
	src/source/dial.c \
	src/source/dial.h \
	src/source/live.c \
	src/source/live.h \
	src/source/pacer.c \
	src/source/pacer.h \
	src/source/prober.c \
	src/source/pulse.c \
	src/source/pulse.h \
	src/source/replay.h \
	src/source/sampler.c
libkeytop_a_SOURCES += src/source/live.h
libkeytop_a_SOURCES += src/source/replay.h
libkeytop_a_SOURCES += src/source/replay.c
libkeytop_a_SOURCES += src/source/replay_file.c
libkeytop_a_SOURCES += src/source/replay_state.h
libkeytop_a_SOURCES += src/source/replay_time.c

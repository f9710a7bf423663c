libkeytop_a_SOURCES += src/source/live.h
libkeytop_a_SOURCES += src/source/replay.h

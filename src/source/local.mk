libkeytop_a_SOURCES += src/source/live.h

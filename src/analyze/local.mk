libkeytop_a_SOURCES += \
	src/analyze/history.h \
	src/analyze/key_shape.h \
	src/analyze/report.h \
	src/analyze/scaling.h \
	src/analyze/timeline.h \
	src/analyze/verdict.h \
	src/analyze/window.h
libkeytop_a_SOURCES += src/analyze/compare.h
libkeytop_a_SOURCES += src/analyze/phases.h
libkeytop_a_SOURCES += src/analyze/scaling.c

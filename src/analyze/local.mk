libkeytop_a_SOURCES += \
	src/analyze/advice.c \
	src/analyze/advice.h \
	src/analyze/advice_mssql.c \
	src/analyze/advice_postgres.c \
	src/analyze/compare.h \
	src/analyze/crowds.c \
	src/analyze/crowds.h \
	src/analyze/heat.c \
	src/analyze/heat.h \
	src/analyze/history.c \
	src/analyze/history.h \
	src/analyze/inquiry.c \
	src/analyze/inquiry.h \
	src/analyze/judge.c \
	src/analyze/judge.h \
	src/analyze/key_shape.c \
	src/analyze/key_shape.h \
	src/analyze/page_cause.c \
	src/analyze/page_cause.h \
	src/analyze/phases.h \
	src/analyze/queue.c \
	src/analyze/queue.h \
	src/analyze/report.c \
	src/analyze/report.h \
	src/analyze/report_objects.c \
	src/analyze/report_parts.h \
	src/analyze/report_sessions.c \
	src/analyze/report_waits.c \
	src/analyze/rules.h \
	src/analyze/rules_inference.c \
	src/analyze/rules_io.c \
	src/analyze/rules_locks.c \
	src/analyze/rules_pages.c \
	src/analyze/rules_resources.c \
	src/analyze/scaling.c \
	src/analyze/scaling.h \
	src/analyze/subject.c \
	src/analyze/subject.h \
	src/analyze/timeline.c \
	src/analyze/timeline.h \
	src/analyze/verdict.c \
	src/analyze/verdict.h \
	src/analyze/window.c \
	src/analyze/window.h \
	src/analyze/window_objects.c \
	src/analyze/window_sums.h
	src/analyze/window.h
libkeytop_a_SOURCES += src/analyze/compare.h
libkeytop_a_SOURCES += src/analyze/phases.h
libkeytop_a_SOURCES += src/analyze/scaling.c
libkeytop_a_SOURCES += src/analyze/compare.c
libkeytop_a_SOURCES += src/analyze/compare_noise.c
libkeytop_a_SOURCES += src/analyze/phases.c
libkeytop_a_SOURCES += src/analyze/workload.c src/analyze/workload.h

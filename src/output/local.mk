libkeytop_a_SOURCES += \
	src/output/document.h \
	src/output/json.h
libkeytop_a_SOURCES += src/output/compare.h

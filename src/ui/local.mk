libkeytop_a_SOURCES += \
	src/ui/scene.h \
	src/ui/ui.h

libviewer_a_SOURCES += \
	capture/memory/json.c \
	capture/memory/json.h \
	capture/memory/section.c \
	capture/memory/section.h

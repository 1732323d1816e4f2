libviewer_a_SOURCES += \
	capture/memory/json.c \
	capture/memory/section.c \
	capture/memory/section.h

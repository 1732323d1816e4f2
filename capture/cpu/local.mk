libviewer_a_SOURCES += \
	capture/cpu/json.c \
	capture/cpu/json.h \
	capture/cpu/rename.c \
	capture/cpu/rename.h \
	capture/cpu/section.c \
	capture/cpu/section.h \
	capture/cpu/symbols.c \
	capture/cpu/symbols.h \
	capture/cpu/waits.c \
	capture/cpu/waits.h

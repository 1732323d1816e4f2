libviewer_a_SOURCES += \
	tui/overlay/font.c \
	tui/overlay/font.h \
	tui/overlay/picture.c \
	tui/overlay/picture.h

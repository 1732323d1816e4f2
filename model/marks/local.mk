libviewer_a_SOURCES += \
	model/marks/marks.c \
	model/marks/marks.h \
	model/marks/wall_clock.c \
	model/marks/wall_clock.h

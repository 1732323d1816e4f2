libviewer_a_SOURCES += \
	capture/frames/contexts.c \
	capture/frames/frames.c \
	capture/frames/section.c \
	capture/frames/section.h \
	capture/frames/summaries.c \
	capture/frames/summaries.h \
	capture/frames/tables.h \
	capture/frames/thin.c \
	capture/frames/thin.h

libviewer_a_SOURCES += \
	util/clock.h \
	util/error.c \
	util/error.h \
	util/files.c \
	util/files.h \
	util/hash.h \
	util/index.c \
	util/index.h \
	util/log.h \
	util/memory.c \
	util/memory.h \
	util/series.c \
	util/series.h \
	util/thread.h

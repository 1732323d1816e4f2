libviewer_a_SOURCES += \
	model/context.h \
	model/counter.c \
	model/counter.h \
	model/distribution.c \
	model/distribution.h \
	model/error.c \
	model/error.h \
	model/format.c \
	model/format.h \
	model/frame.c \
	model/frame.h \
	model/hitch.h \
	model/index.c \
	model/index.h \
	model/memory.c \
	model/memory.h \
	model/properties.c \
	model/properties.h \
	model/range.h \
	model/series.c \
	model/series.h \
	model/session.h \
	model/summary.h \
	model/text.c \
	model/text.h \
	model/verdict.h

libviewer_a_SOURCES += \
	model/memory/decoder.c \
	model/memory/decoder.h \
	model/memory/findings.c \
	model/memory/findings.h \
	model/memory/memory.c \
	model/memory/memory.h \
	model/memory/sources.c \
	model/memory/sources.h \
	model/memory/summary.c \
	model/memory/summary.h \
	model/memory/trend.c \
	model/memory/trend.h

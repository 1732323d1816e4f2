libviewer_a_SOURCES += \
	model/counter.c \
	model/counter.h \
	model/distribution.c \
	model/distribution.h \
	model/findings.c \
	model/findings.h \
	model/format.c \
	model/format.h \
	model/lifetime.c \
	model/properties.c \
	model/properties.h \
	model/range.h \
	model/session.c \
	model/session.h \
	model/summary.c \
	model/summary.h \
	model/text.c \
	model/text.h \
	model/viewing.c \
	model/viewing.h

include model/compare/local.mk
include model/cpu/local.mk
include model/device/local.mk
include model/frames/local.mk
include model/marks/local.mk
include model/memory/local.mk

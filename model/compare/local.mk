libviewer_a_SOURCES += \
	model/compare/budget.c \
	model/compare/budget.h \
	model/compare/compare.c \
	model/compare/compare.h \
	model/compare/culprit.c \
	model/compare/culprit.h \
	model/compare/difference.c \
	model/compare/difference.h \
	model/compare/headline.c \
	model/compare/headline.h \
	model/compare/measure.h \
	model/compare/measure_rest.c \
	model/compare/measure_stream.c \
	model/compare/naming.c \
	model/compare/naming.h \
	model/compare/order.c \
	model/compare/order.h \
	model/compare/run.c \
	model/compare/source.h

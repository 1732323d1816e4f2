libviewer_a_SOURCES += \
	model/compare/compare.h \
	model/compare/measure.h

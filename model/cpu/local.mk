libviewer_a_SOURCES += \
	model/cpu/cpu.h \
	model/cpu/lanes.h \
	model/cpu/profile.h \
	model/cpu/summary.h \
	model/cpu/tree.h

libviewer_a_SOURCES += \
	model/cpu/activity.c \
	model/cpu/activity.h \
	model/cpu/assembler.c \
	model/cpu/assembler.h \
	model/cpu/boundary.c \
	model/cpu/boundary.h \
	model/cpu/cpu.c \
	model/cpu/cpu.h \
	model/cpu/findings.c \
	model/cpu/findings.h \
	model/cpu/hitches.c \
	model/cpu/hitches.h \
	model/cpu/lanes.c \
	model/cpu/lanes.h \
	model/cpu/profile.c \
	model/cpu/profile.h \
	model/cpu/request.c \
	model/cpu/request.h \
	model/cpu/summary.c \
	model/cpu/summary.h \
	model/cpu/totals.c \
	model/cpu/totals.h \
	model/cpu/tree.c \
	model/cpu/tree.h \
	model/cpu/waits.c \
	model/cpu/waits.h

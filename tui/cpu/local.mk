libviewer_a_SOURCES += \
	tui/cpu/cpu.h \
	tui/cpu/facts.c \
	tui/cpu/figures.c \
	tui/cpu/figures.h \
	tui/cpu/graphs.c \
	tui/cpu/graphs.h \
	tui/cpu/hotspots_tab.c \
	tui/cpu/report.c \
	tui/cpu/summary_tab.c \
	tui/cpu/tables.c \
	tui/cpu/tables.h \
	tui/cpu/timeline_tab.c

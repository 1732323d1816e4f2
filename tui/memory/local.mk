libviewer_a_SOURCES += \
	tui/memory/memory.h \
	tui/memory/report.c \
	tui/memory/tab.c \
	tui/memory/tables.c

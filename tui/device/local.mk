libviewer_a_SOURCES += \
	tui/device/card.c \
	tui/device/card.h \
	tui/device/devices_tab.c \
	tui/device/figures.c \
	tui/device/figures.h \
	tui/device/lists.c \
	tui/device/print.h \
	tui/device/processes.c \
	tui/device/processes.h \
	tui/device/processes_tab.c \
	tui/device/report.c \
	tui/device/strip.c \
	tui/device/system_tab.c \
	tui/device/tabs.h

libviewer_a_SOURCES += \
	tui/canvas.h \
	tui/keys.h \
	tui/report.h \
	tui/tab.h \
	tui/table.h \
	tui/view.h \
	tui/widgets.h

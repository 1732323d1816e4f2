libviewer_a_SOURCES += \
	tui/canvas.c \
	tui/canvas.h \
	tui/characters.c \
	tui/characters.h \
	tui/frames.c \
	tui/frames.h \
	tui/keys.h \
	tui/phrases.c \
	tui/phrases.h \
	tui/report.c \
	tui/report.h \
	tui/report_layout.c \
	tui/report_stream.c \
	tui/report_stream.h \
	tui/stream_tables.c \
	tui/stream_tables.h \
	tui/tab.h \
	tui/table.c \
	tui/table.h \
	tui/text.c \
	tui/view.c \
	tui/view.h \
	tui/view_draw.c \
	tui/widgets.c \
	tui/widgets.h

libviewer_a_SOURCES += \
	tui/canvas.c \
	tui/canvas.h \
	tui/characters.c \
	tui/characters.h \
	tui/chrome.c \
	tui/chrome.h \
	tui/frames.c \
	tui/frames.h \
	tui/help.c \
	tui/keys.h \
	tui/lines.c \
	tui/lines.h \
	tui/phrases.c \
	tui/phrases.h \
	tui/report.c \
	tui/report.h \
	tui/report_layout.c \
	tui/report_stream.c \
	tui/report_stream.h \
	tui/rescue.c \
	tui/rescue.h \
	tui/screen.h \
	tui/stream_tables.c \
	tui/stream_tables.h \
	tui/tab.h \
	tui/table.c \
	tui/table.h \
	tui/tabs/calls.c \
	tui/tabs/counters.c \
	tui/tabs/figures.c \
	tui/tabs/figures.h \
	tui/tabs/frame_graph.c \
	tui/tabs/frame_graph.h \
	tui/tabs/frame_panel.c \
	tui/tabs/frame_panel.h \
	tui/tabs/hitches.c \
	tui/tabs/log.c \
	tui/tabs/output.c \
	tui/tabs/overview.c \
	tui/tabs/passes.c \
	tui/tabs/streams.c \
	tui/tabs/streams.h \
	tui/tabs/tabs.c \
	tui/tabs/tabs.h \
	tui/tabs/tune.c \
	tui/text.c \
	tui/view.c \
	tui/view.h \
	tui/view_draw.c \
	tui/viewer.c \
	tui/viewer.h \
	tui/widgets.c \
	tui/widgets.h

if HAVE_TUI
libviewer_a_SOURCES += tui/screen.c tui/theme.c tui/theme.h
endif

libviewer_a_SOURCES += \
	tui/frames.h \
	tui/frames/lookup.c \
	tui/frames/one_frame.c \
	tui/frames/one_frame.h \
	tui/frames/phrases.c \
	tui/frames/tables.c \
	tui/frames/tables.h \
	tui/phrases.h \
	tui/report/brief.c \
	tui/report/comparison.c \
	tui/report/frame.c \
	tui/report/layout.c \
	tui/report/report.c \
	tui/report/report.h \
	tui/report/stream.c \
	tui/report/stream.h \
	tui/tab.h \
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
	tui/tabs/shaders.c \
	tui/tabs/streams.c \
	tui/tabs/streams.h \
	tui/tabs/tabs.c \
	tui/tabs/tabs.h \
	tui/tabs/tune.c \
	tui/view.h \
	tui/viewer.h \
	tui/viewer/chrome.c \
	tui/viewer/chrome.h \
	tui/viewer/help.c \
	tui/viewer/stream_choice.c \
	tui/viewer/stream_choice.h \
	tui/viewer/tab_bar.c \
	tui/viewer/tab_bar.h \
	tui/viewer/view.c \
	tui/viewer/view_draw.c \
	tui/viewer/viewer.c

libviewer_a_SOURCES += model/findings.c model/findings.h model/frames/pass_order.c \
	model/frames/pass_order.h model/viewing.c model/viewing.h
include tui/cpu/local.mk
include tui/device/local.mk
include tui/kit/local.mk
include tui/memory/local.mk

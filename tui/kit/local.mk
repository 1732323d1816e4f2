libviewer_a_SOURCES += \
	tui/kit/canvas.c \
	tui/kit/canvas.h \
	tui/kit/characters.c \
	tui/kit/characters.h \
	tui/kit/keys.h \
	tui/kit/lines.c \
	tui/kit/lines.h \
	tui/kit/rescue.c \
	tui/kit/rescue.h \
	tui/kit/screen.h \
	tui/kit/table.c \
	tui/kit/table.h \
	tui/kit/table_keys.c \
	tui/kit/text.c \
	tui/kit/widgets.c \
	tui/kit/widgets.h

if HAVE_TUI
libviewer_a_SOURCES += tui/kit/screen.c tui/kit/theme.c tui/kit/theme.h
endif

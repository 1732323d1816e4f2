gputop_SOURCES += \
	launcher/terminal/display.h \
	launcher/terminal/program_terminal.c \
	launcher/terminal/program_terminal.h \
	launcher/terminal/service.c \
	launcher/terminal/terminal.h \
	launcher/terminal/view.c

if HAVE_TUI
gputop_SOURCES += launcher/terminal/display.c
else
gputop_SOURCES += launcher/terminal/display_absent.c
endif

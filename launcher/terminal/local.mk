gputop_SOURCES += launcher/terminal/terminal.h

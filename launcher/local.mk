gputop_SOURCES += launcher/main.c

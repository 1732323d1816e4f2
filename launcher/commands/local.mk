gputop_SOURCES += \
	launcher/commands/attach.c \
	launcher/commands/commands.h \
	launcher/commands/env.c \
	launcher/commands/mark.c \
	launcher/commands/record.c \
	launcher/commands/run_options.c \
	launcher/commands/run_options.h \
	launcher/commands/watch.c

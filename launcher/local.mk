gputop_SOURCES += \
	launcher/command.h \
	launcher/help.c \
	launcher/help.h \
	launcher/main.c \
	launcher/options.c \
	launcher/options.h \
	launcher/paths.c \
	launcher/paths.h

include launcher/commands/local.mk
include launcher/cpu/local.mk
include launcher/device/local.mk
include launcher/doctor/local.mk
include launcher/files/local.mk
include launcher/flight/local.mk
include launcher/live/local.mk
include launcher/memory/local.mk
include launcher/program/local.mk
include launcher/remote/local.mk
include launcher/terminal/local.mk

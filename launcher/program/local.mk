gputop_SOURCES += \
	launcher/program/aliases.c \
	launcher/program/aliases.h \
	launcher/program/child.c \
	launcher/program/child.h \
	launcher/program/container.c \
	launcher/program/container.h \
	launcher/program/environment.c \
	launcher/program/environment.h \
	launcher/program/executable.c \
	launcher/program/executable.h \
	launcher/program/interception.c \
	launcher/program/interception.h \
	launcher/program/process.c \
	launcher/program/process.h \
	launcher/program/sighting.c \
	launcher/program/sighting.h \
	launcher/program/tree.c \
	launcher/program/tree.h \
	launcher/program/user.c \
	launcher/program/user.h

gputop_SOURCES += launcher/remote/remote.c launcher/remote/remote.h

libviewer_a_SOURCES += launcher/remote/remote.c launcher/remote/remote.h

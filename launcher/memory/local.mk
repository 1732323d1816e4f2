gputop_SOURCES += launcher/memory/feed.c launcher/memory/feed.h

gputop_SOURCES += \
	launcher/live/endpoint.c \
	launcher/live/endpoint.h \
	launcher/live/feeds.c \
	launcher/live/feeds.h \
	launcher/live/frame_feed.c \
	launcher/live/kept_run.c \
	launcher/live/kept_run.h \
	launcher/live/listener.c \
	launcher/live/listener.h \
	launcher/live/live.c \
	launcher/live/live.h \
	launcher/live/offspring.c \
	launcher/live/offspring.h \
	launcher/live/outcome.c \
	launcher/live/outcome.h \
	launcher/live/platform.c \
	launcher/live/platform.h \
	launcher/live/process_load.c \
	launcher/live/process_load.h \
	launcher/live/request.c \
	launcher/live/request.h \
	launcher/live/signals.c \
	launcher/live/signals.h

gputop_SOURCES += \
	launcher/flight/flight.h \
	launcher/flight/recorder.c \
	launcher/flight/recorder.h \
	launcher/flight/service.c \
	launcher/flight/triggers.c \
	launcher/flight/triggers.h

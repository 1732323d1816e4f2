gputop_SOURCES += \
	launcher/screen/feedback.c \
	launcher/screen/feedback.h \
	launcher/screen/overlay.c \
	launcher/screen/overlay.h \
	launcher/screen/x11.h

if HAVE_X_PRESENT
gputop_SOURCES += launcher/screen/x11.c
else
gputop_SOURCES += launcher/screen/x11_absent.c
endif

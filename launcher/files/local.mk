gputop_SOURCES += \
	launcher/files/compare.c \
	launcher/files/export.c \
	launcher/files/files.h \
	launcher/files/input.c \
	launcher/files/input.h \
	launcher/files/output.c \
	launcher/files/output.h \
	launcher/files/recorder.c \
	launcher/files/report.c \
	launcher/files/show_frame.c \
	launcher/files/show_frame.h

gputop_SOURCES += \
	launcher/device/choices.c \
	launcher/device/choices.h \
	launcher/device/device.h \
	launcher/device/print.c \
	launcher/device/sampler.c \
	launcher/device/sampler.h \
	launcher/device/service.c \
	launcher/device/settings.c \
	launcher/device/settings.h

gputop_SOURCES += \
	launcher/cpu/cpu.h \
	launcher/cpu/options.c \
	launcher/cpu/settings.h

if HAVE_CPU
gputop_SOURCES += \
	launcher/cpu/decoder.c \
	launcher/cpu/meters.c \
	launcher/cpu/meters.h \
	launcher/cpu/method.c \
	launcher/cpu/method.h \
	launcher/cpu/pipeline.c \
	launcher/cpu/pipeline.h \
	launcher/cpu/service.c \
	launcher/cpu/stacks.c \
	launcher/cpu/stacks.h \
	launcher/cpu/symbolize.c \
	launcher/cpu/waits.c
else
gputop_SOURCES += launcher/cpu/absent.c
endif

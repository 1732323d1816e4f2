libviewer_a_SOURCES += \
	model/device/device.c \
	model/device/devices.c \
	model/device/devices.h \
	model/device/feed.c \
	model/device/feed.h \
	model/device/match.c \
	model/device/match.h \
	model/device/merge.c \
	model/device/merge.h \
	model/device/strain.c \
	model/device/strain.h \
	model/device/summary.c \
	model/device/total.c \
	model/device/total.h \
	protocol/device_records.h

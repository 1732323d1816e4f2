libviewer_a_SOURCES += \
	capture/device/csv.c \
	capture/device/csv.h \
	capture/device/json.c \
	capture/device/json.h \
	capture/device/section.c \
	capture/device/section.h \
	capture/device/tables.c \
	capture/device/tables.h

libviewer_a_SOURCES += \
	capture/json.h \
	capture/json/values.c \
	capture/load.h \
	capture/section.h \
	capture/table.h \
	capture/writer.h

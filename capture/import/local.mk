if HAVE_IMPORT
libviewer_a_SOURCES += \
	capture/import/capframex.c \
	capture/import/capframex.h \
	capture/import/csv.c \
	capture/import/facts.c \
	capture/import/facts.h \
	capture/import/import.c \
	capture/import/importer.c \
	capture/import/importer.h \
	capture/import/mangohud.c \
	capture/import/number.c \
	capture/import/number.h \
	capture/import/presentmon.c \
	capture/import/sensors.c \
	capture/import/sensors.h \
	capture/import/sheet.c \
	capture/import/sheet.h
endif

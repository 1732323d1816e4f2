if HAVE_IMPORT
libviewer_a_SOURCES += \
	capture/import/csv.c \
	capture/import/import.c \
	capture/import/importer.c \
	capture/import/importer.h \
	capture/import/mangohud.c \
	capture/import/number.c \
	capture/import/number.h \
	capture/import/presentmon.c \
	capture/import/sheet.c \
	capture/import/sheet.h
endif

libviewer_a_SOURCES += \
	capture/csv.c \
	capture/csv.h \
	capture/digits.c \
	capture/digits.h \
	capture/draft.c \
	capture/draft.h \
	capture/export.h \
	capture/export/csv.c \
	capture/export/events.c \
	capture/export/events.h \
	capture/export/export.c \
	capture/export/folded.c \
	capture/export/mangohud.c \
	capture/export/pprof.c \
	capture/export/trace.c \
	capture/gl/contexts.c \
	capture/gl/frames.c \
	capture/gl/section.c \
	capture/gl/section.h \
	capture/gl/summaries.c \
	capture/gl/summaries.h \
	capture/gl/tables.h \
	capture/json.h \
	capture/json/comparison.c \
	capture/json/report.c \
	capture/json/stream.c \
	capture/json/values.c \
	capture/load.c \
	capture/load.h \
	capture/run.c \
	capture/run.h \
	capture/section.c \
	capture/section.h \
	capture/source.h \
	capture/store/batch.c \
	capture/store/batch.h \
	capture/store/column.c \
	capture/store/column.h \
	capture/store/database.c \
	capture/store/database.h \
	capture/store/header.c \
	capture/store/header.h \
	capture/store/loader.c \
	capture/store/reader.c \
	capture/store/reader.h \
	capture/store/schema.c \
	capture/store/schema.h \
	capture/store/states.c \
	capture/store/states.h \
	capture/store/writer.c \
	capture/table.h \
	capture/writer.h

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

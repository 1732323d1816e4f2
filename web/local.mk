libviewer_a_SOURCES += web/absent.c web/report.h web/server.h

libviewer_a_SOURCES += model/marks/marks.c model/marks/marks.h

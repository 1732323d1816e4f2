libviewer_a_SOURCES += capture/marks/section.c capture/marks/section.h

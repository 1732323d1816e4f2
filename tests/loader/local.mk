# The other programs here are compiled by the tests, each in many ways.
if HAVE_GLX
if HAVE_EGL
check_PROGRAMS += tests/loader/glbench/glbench
tests_loader_glbench_glbench_SOURCES = \
	tests/loader/glbench/floor.c \
	tests/loader/glbench/floor.h \
	tests/loader/glbench/main.c \
	tests/loader/glbench/target.c \
	tests/loader/glbench/target.h
tests_loader_glbench_glbench_LDADD = -lGL -lEGL -lX11
endif
endif

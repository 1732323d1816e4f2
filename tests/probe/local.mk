check_LIBRARIES += tests/probe/libsurface.a
tests_probe_libsurface_a_SOURCES = tests/probe/surface.c tests/probe/surface.h
SURFACE_LIBS = tests/probe/libsurface.a $(CLIENT_LIBS) -lpthread

check_PROGRAMS += tests/probe/client
tests_probe_client_LDADD = $(SURFACE_LIBS)

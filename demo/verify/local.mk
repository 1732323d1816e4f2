if HAVE_DEMO
noinst_PROGRAMS += gputop-loads
INTERNAL_TOOLS += gputop-loads
gputop_loads_SOURCES = demo/verify/api.h demo/verify/gl.c demo/verify/main.c
gputop_loads_LDADD = $(WINDOW_LIBS)
if HAVE_DEMO_VULKAN
gputop_loads_SOURCES += demo/verify/vulkan.c
CLEANFILES += demo/verify/burn.comp.h
BUILT_SOURCES += demo/verify/burn.comp.h
endif
endif
EXTRA_DIST += demo/verify/burn.comp

if HAVE_DEMO
noinst_LIBRARIES += demo/libwindow.a
demo_libwindow_a_SOURCES = demo/window.c demo/window.h demo/window_egl.c
if HAVE_DEMO_GLX
demo_libwindow_a_SOURCES += demo/window_glx.c
endif
WINDOW_LIBS = demo/libwindow.a $(EPOXY_LIBS) $(X11_LIBS) -lm -lpthread

bin_PROGRAMS += gputop-demo
man1_MANS += docs/man/gputop-demo.1
gputop_demo_SOURCES = demo/load.c demo/load.h demo/main.c demo/scene.c demo/scene.h
gputop_demo_LDADD = $(WINDOW_LIBS)

noinst_PROGRAMS += gputop-glcheck
gputop_glcheck_SOURCES = demo/glcheck.c
gputop_glcheck_LDADD = $(WINDOW_LIBS)
INTERNAL_TOOLS += gputop-glcheck
endif

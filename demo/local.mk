if HAVE_DEMO
noinst_LIBRARIES += demo/libwindow.a
demo_libwindow_a_SOURCES = demo/window.c demo/window.h demo/window_egl.c
if HAVE_DEMO_GLX
demo_libwindow_a_SOURCES += demo/window_glx.c demo/x11.c demo/x11.h
endif
if HAVE_DEMO_VULKAN
demo_libwindow_a_SOURCES += demo/vulkan/draw.c demo/vulkan/gpu.c demo/vulkan/gpu.h \
	demo/vulkan/screen.c
DEMO_SHADERS = demo/vulkan/shape.frag.h demo/vulkan/shape.vert.h
CLEANFILES += $(DEMO_SHADERS)
BUILT_SOURCES += $(DEMO_SHADERS)
endif
WINDOW_LIBS = demo/libwindow.a $(EPOXY_LIBS) $(X11_LIBS) -lm -lpthread $(PROBE_LIBS)

bin_PROGRAMS += gputop-demo
man1_MANS += docs/man/gputop-demo.1
gputop_demo_SOURCES = demo/load.c demo/load.h demo/main.c demo/scene.c demo/scene.h
if HAVE_DEMO_VULKAN
gputop_demo_SOURCES += demo/vulkan/scene.c
endif
gputop_demo_LDADD = $(WINDOW_LIBS)

noinst_PROGRAMS += gputop-glcheck
gputop_glcheck_SOURCES = demo/glcheck.c
gputop_glcheck_LDADD = $(WINDOW_LIBS)
INTERNAL_TOOLS += gputop-glcheck
endif

# SPIR-V in an array that is named after the file: shape_vert.
compile_glsl = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(GLSLANG) -V --quiet --vn $(subst .,_,$(<F)) -o $@ $<
%.vert.h: %.vert
	$(compile_glsl)
%.frag.h: %.frag
	$(compile_glsl)
%.comp.h: %.comp
	$(compile_glsl)
EXTRA_DIST += demo/vulkan/shape.frag demo/vulkan/shape.vert

include demo/verify/local.mk

# wrapper/loader/local.mk compiles and links these, once for each word size.
PROBE_GL_FILES = \
	wrapper/gl/around_calls.c \
	wrapper/gl/around_calls.h \
	wrapper/gl/boundary.c \
	wrapper/gl/boundary.h \
	wrapper/gl/bytes.c \
	wrapper/gl/bytes.h \
	wrapper/gl/check_in.c \
	wrapper/gl/check_in.h \
	wrapper/gl/contexts.c \
	wrapper/gl/contexts.h \
	wrapper/gl/current.h \
	wrapper/gl/drawables.c \
	wrapper/gl/drawables.h \
	wrapper/gl/egl.c \
	wrapper/gl/egl_windows.c \
	wrapper/gl/frame.c \
	wrapper/gl/frame.h \
	wrapper/gl/groups.c \
	wrapper/gl/groups.h \
	wrapper/gl/hooks.h \
	wrapper/gl/khronos.h \
	wrapper/gl/lifetime.c \
	wrapper/gl/lifetime.h \
	wrapper/gl/message_filter.c \
	wrapper/gl/message_filter.h \
	wrapper/gl/messages.c \
	wrapper/gl/messages.h \
	wrapper/gl/overlay.c \
	wrapper/gl/overlay.h \
	wrapper/gl/windows.c \
	wrapper/gl/windows.h \
	wrapper/gl/probe.h \
	wrapper/gl/results.c \
	wrapper/gl/results.h \
	wrapper/gl/scissor.c \
	wrapper/gl/scissor.h \
	wrapper/gl/shaders.c \
	wrapper/gl/shaders.h \
	wrapper/gl/state.c \
	wrapper/gl/state.h \
	wrapper/gl/table.c \
	wrapper/gl/table.h \
	wrapper/gl/target_name.c \
	wrapper/gl/targets.c \
	wrapper/gl/targets.h \
	wrapper/gl/timed_calls.c \
	wrapper/gl/timed_calls.h
PROBE_C_FILES = $(PROBE_CORE_FILES) $(QUERY_GL_FILES) $(PROBE_GL_FILES)
PROBE_GENERATED = wrapper/gl/g_hooks.c wrapper/gl/g_hooks.h

# The first list gives each function its role. Later ones add clauses.
HOOK_LISTS = wrapper/gl/hooks.txt
REGISTRY = wrapper/gl/generate/registry.py $(HOOK_LISTS)
REGISTRY_ARGUMENTS = --khronos '$(KHRONOS_DIR)' --egl-headers '$(EGL_HEADERS_DIR)' \
	$(patsubst %,--hooks '$(srcdir)/%',$(HOOK_LISTS))

include wrapper/gl/objects/local.mk

if HAVE_GLX
PROBE_C_FILES += wrapper/gl/glx.c
else
REGISTRY_ARGUMENTS += --without glX
endif

$(PROBE_GENERATED): wrapper/gl/generate/hooks.py $(REGISTRY) config.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(PYTHON) -B '$(srcdir)/wrapper/gl/generate/hooks.py' $(REGISTRY_ARGUMENTS) $@

EXTRA_DIST += $(REGISTRY) wrapper/gl/generate/hooks.py wrapper/gl/glx.c

# wrapper/loader/local.mk compiles and links these, once for each word size.
PROBE_C_FILES = $(QUERY_GL_FILES) \
	wrapper/boundary.c \
	wrapper/boundary.h \
	wrapper/bytes.c \
	wrapper/bytes.h \
	wrapper/calls.c \
	wrapper/calls.h \
	wrapper/contexts.c \
	wrapper/contexts.h \
	wrapper/cpu_clock.c \
	wrapper/cpu_clock.h \
	wrapper/drawables.c \
	wrapper/drawables.h \
	wrapper/egl.c \
	wrapper/frame.c \
	wrapper/frame.h \
	wrapper/groups.c \
	wrapper/groups.h \
	wrapper/hooks.h \
	wrapper/khronos.h \
	wrapper/message_filter.c \
	wrapper/message_filter.h \
	wrapper/messages.c \
	wrapper/messages.h \
	wrapper/passes.c \
	wrapper/passes.h \
	wrapper/probe.c \
	wrapper/probe.h \
	wrapper/results.c \
	wrapper/results.h \
	wrapper/scissor.c \
	wrapper/scissor.h \
	wrapper/server.c \
	wrapper/server.h \
	wrapper/settings.c \
	wrapper/settings.h \
	wrapper/state.c \
	wrapper/state.h \
	wrapper/table.c \
	wrapper/table.h \
	wrapper/target_name.c \
	wrapper/targets.c \
	wrapper/targets.h \
	wrapper/work.c
PROBE_GENERATED = wrapper/g_hooks.c wrapper/g_hooks.h

REGISTRY = wrapper/generate/registry.py wrapper/hooks.txt
REGISTRY_ARGUMENTS = --khronos '$(KHRONOS_DIR)' --egl-headers '$(EGL_HEADERS_DIR)' \
	--hooks '$(srcdir)/wrapper/hooks.txt'

if HAVE_GLX
PROBE_C_FILES += wrapper/glx.c
else
REGISTRY_ARGUMENTS += --without glX
endif

$(PROBE_GENERATED): wrapper/generate/hooks.py $(REGISTRY) config.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(PYTHON) -B '$(srcdir)/wrapper/generate/hooks.py' $(REGISTRY_ARGUMENTS) $@

EXTRA_DIST += $(REGISTRY) wrapper/generate/hooks.py wrapper/glx.c

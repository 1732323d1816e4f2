# wrapper/loader/local.mk compiles and links these, once for each word size.
PROBE_SOURCES = $(QUERY_GL_FILES)
PROBE_GENERATED =

REGISTRY = wrapper/generate/registry.py wrapper/hooks.txt
REGISTRY_ARGUMENTS = --khronos '$(KHRONOS_DIR)' --egl-headers '$(EGL_HEADERS_DIR)' \
	--hooks '$(srcdir)/wrapper/hooks.txt'

EXTRA_DIST += $(REGISTRY) wrapper/generate/hooks.py

# What runs inside the program has rules of its own, because it is built for each word size (into
# abi/native and abi/32) and without the sanitizers, whose run-time libraries an ordinary program
# cannot load. To test it with sanitized clients: make PROBE_SANITIZE=-fsanitize=address,undefined
PROBE_SANITIZE =
PROBE_CC = $(CC) $(PROBE_ABI) $(AM_CFLAGS) $(filter-out -fsanitize%,$(CFLAGS)) $(PROBE_SANITIZE)
PROBE_COMPILE = $(PROBE_CC) $(AM_CPPFLAGS) $(CPPFLAGS) -fPIC -fvisibility=hidden \
	-include $(srcdir)/wrapper/loader/old_glibc.h
PROBE_LINK = $(PROBE_CC) $(filter-out -fsanitize%,$(LDFLAGS)) -shared -Wl,-z,nodelete,-z,now \
	-Wl,-z,separate-code,--hash-style=both,--enable-new-dtags $(if $(PROBE_SANITIZE),,-Wl,-z,defs)

# $(call probe_objects,SOURCES) gives the prerequisites for a pattern rule on abi/%/LIBRARY.
probe_objects = $(patsubst %,abi/\%/%.o,$(basename $(filter %.c %.S,$(1))))
probe_compile = $(AM_V_CC)$(MKDIR_P) $(@D) && $(PROBE_COMPILE) -MMD -MP -c $< -o $@
probe_link = $(AM_V_CCLD)$(PROBE_LINK) -Wl,-soname,$(@F) $(filter %.o,$^) $(PROBE_LIBS) -o $@

abi/32/%: PROBE_ABI = -m32 -D_FILE_OFFSET_BITS=64 -DGPUTOP_SECOND_ABI

abi/native/%.o: %.c config.h | $(PROBE_GENERATED)
	$(probe_compile)
abi/native/%.o: %.S
	$(probe_compile)
abi/32/%.o: %.c config.h | $(PROBE_GENERATED)
	$(probe_compile)
abi/32/%.o: %.S
	$(probe_compile)

.PRECIOUS: abi/native/%.o abi/32/%.o
-include $(wildcard abi/*/*/*.d abi/*/*/*/*.d abi/*/*/*/*/*.d)

STAND_INS = libOpenGL.so.0 libGLESv2.so.2 libGLESv1_CM.so.1
if HAVE_GLX
STAND_INS += libGL.so.1 libGLX.so.0
endif
if HAVE_EGL
STAND_INS += libEGL.so.1
endif

PROBE_ABIS = native
if HAVE_PROBE32
PROBE_ABIS += 32
endif

EXPORT_LISTS = $(patsubst %,abi/exports/%.S,GL GLX EGL OpenGL GLESv2 GLESv1_CM)
LOADER_FILES = \
	wrapper/loader/hooks.c \
	wrapper/loader/install.c \
	wrapper/loader/object.c \
	wrapper/loader/stubs.c
WHOLE_PROBE = $(PROBE_C_FILES) $(PROBE_GENERATED) $(PROTOCOL_WRITER_SOURCES) $(LOADER_FILES) \
	protocol/libraries.c abi/exports/hooks.S
PROBE_FILES = libgputop-probe.so libgputop-audit.so libgputop.so stand-ins

abi/exports/stamp: wrapper/loader/exports.py $(REGISTRY)
	$(AM_V_GEN)PYTHONPATH='$(srcdir)/wrapper/gl/generate' $(PYTHON) -B \
		'$(srcdir)/wrapper/loader/exports.py' $(REGISTRY_ARGUMENTS) $(@D) && touch $@
$(EXPORT_LISTS) abi/exports/preload.S abi/exports/hooks.S: abi/exports/stamp
	@:

abi/%/libgputop-probe.so: $(call probe_objects,$(WHOLE_PROBE) wrapper/loader/bind.c)
	$(probe_link)

abi/%/libgputop.so: $(call probe_objects,$(WHOLE_PROBE) wrapper/loader/preload.c \
		wrapper/loader/dlsym.S abi/exports/preload.S)
	$(probe_link)

# These two link no C library (see freestanding.c), so they take none of the user's flags.
FREESTANDING = $(AM_CFLAGS) -g -O1 -fPIC -fno-builtin -fno-inline -fno-stack-protector \
	-fno-sanitize=all -fvisibility=hidden -U_FORTIFY_SOURCE -U_TIME_BITS -nostdlib -shared \
	-Wl,-z,defs,-z,now,-z,relro

abi/%/libgputop-audit.so: wrapper/loader/audit.c wrapper/loader/freestanding.c \
		wrapper/loader/static_tls.c wrapper/loader/static_tls.h wrapper/loader/system_call.S \
		wrapper/loader/machine.inc protocol/libraries.c protocol/libraries.h config.h
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) $(PROBE_ABI) $(AM_CPPFLAGS) $(FREESTANDING) \
		$(filter %.c %.S,$^) -o $@

abi/32/libgputop-hint.so: wrapper/loader/hint32.c
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) -m32 $(FREESTANDING) $< -o $@

abi/%/stand-ins: wrapper/loader/link-stand-ins \
		$(call probe_objects,$(EXPORT_LISTS) wrapper/loader/stand_in.c) | abi/%/libgputop-probe.so
	$(AM_V_CCLD)$(SHELL) $< $(@D) '$(SYSTEM_GL_DIR)' '$(STAND_INS)' $(PROBE_LINK)

WRAPPER_TARGETS =
if HAVE_INTERCEPT
WRAPPER_TARGETS += $(foreach abi,$(PROBE_ABIS),$(addprefix abi/$(abi)/,$(PROBE_FILES)))
INSTALL_TARGETS += install-wrappers
UNINSTALL_TARGETS += uninstall-wrappers
endif
if HAVE_HINT32
WRAPPER_TARGETS += abi/32/libgputop-hint.so
endif

wrappers: $(WRAPPER_TARGETS)
all-local: wrappers

WRAPPERS_LAYOUT = $(SHELL) '$(srcdir)/wrapper/loader/install-wrappers'
install-wrappers: wrappers
	INSTALL='$(INSTALL_PROGRAM)' $(WRAPPERS_LAYOUT) install '$(DESTDIR)$(libdir)' \
		'$(DESTDIR)$(wrappersdir)' '$(STAND_INS)' $(WRAPPER_TARGETS)
uninstall-wrappers:
	$(WRAPPERS_LAYOUT) uninstall '$(DESTDIR)$(libdir)' '$(DESTDIR)$(wrappersdir)' '$(STAND_INS)' \
		$(WRAPPER_TARGETS)

mostlyclean-local:
	rm -rf abi

.PHONY: wrappers

libviewer_a_SOURCES += protocol/libraries.c protocol/libraries.h
CLEANFILES += $(PROBE_GENERATED)
EXTRA_DIST += \
	$(LOADER_FILES) \
	$(PROBE_C_FILES) \
	wrapper/loader/audit.c \
	wrapper/loader/bind.c \
	wrapper/loader/dlsym.S \
	wrapper/loader/exports.py \
	wrapper/loader/freestanding.c \
	wrapper/loader/hint32.c \
	wrapper/loader/hooks.h \
	wrapper/loader/install-wrappers \
	wrapper/loader/install.h \
	wrapper/loader/link-stand-ins \
	wrapper/loader/machine.inc \
	wrapper/loader/object.h \
	wrapper/loader/old_glibc.h \
	wrapper/loader/preload.c \
	wrapper/loader/real.h \
	wrapper/loader/stand_in.c \
	wrapper/loader/static_tls.c \
	wrapper/loader/static_tls.h \
	wrapper/loader/stubs.h \
	wrapper/loader/stubs.inc \
	wrapper/loader/system_call.S

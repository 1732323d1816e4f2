# The rules for what runs inside the program are in wrapper/loader/local.mk.
CPU_LINK_FILES = wrapper/cpu/link.c wrapper/cpu/link.h
CPU_TIMER_FILES = \
	wrapper/cpu/sampler.c \
	wrapper/cpu/sampler.h \
	wrapper/cpu/signal.c \
	wrapper/cpu/signal.h \
	wrapper/cpu/timer.c
CPU_ITT_FILES = wrapper/cpu/itt.c wrapper/cpu/marks.c wrapper/cpu/marks.h
EXTRA_DIST += $(CPU_LINK_FILES) $(CPU_TIMER_FILES) $(CPU_ITT_FILES)

abi/%/libgputop-timer.so: \
		$(call probe_objects,$(CPU_TIMER_FILES) $(CPU_LINK_FILES) $(PROTOCOL_WRITER_SOURCES))
	$(probe_link)

abi/%/libgputop-itt.so: \
		$(call probe_objects,$(CPU_ITT_FILES) $(CPU_LINK_FILES) $(PROTOCOL_WRITER_SOURCES))
	$(probe_link)

# What a 32-bit child preloads in place of the timer, so that its dynamic linker does not complain.
abi/32/libgputop-empty.so:
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) -m32 -nostdlib -shared -x c /dev/null -o $@

CPU_LIBRARY_FILES =
if HAVE_CPU
CPU_LIBRARY_FILES += abi/native/libgputop-timer.so abi/native/libgputop-itt.so
INSTALL_TARGETS += install-cpu-libraries
UNINSTALL_TARGETS += uninstall-cpu-libraries
if HAVE_PLATFORMS
CPU_LIBRARY_FILES += abi/32/libgputop-empty.so
# LD_PRELOAD names cpu/$PLATFORM: these are glibc's values for it, and the file for each.
CPU_PLATFORMS = x86_64:timer haswell:timer xeon_phi:timer i586:empty i686:empty
endif
endif

all-local: $(CPU_LIBRARY_FILES)

install-cpu-libraries: $(CPU_LIBRARY_FILES)
	$(MKDIR_P) '$(DESTDIR)$(wrappersdir)/cpu'
	$(INSTALL_PROGRAM) -m 644 $(CPU_LIBRARY_FILES) '$(DESTDIR)$(wrappersdir)/cpu'
	cd '$(DESTDIR)$(wrappersdir)/cpu' && for pair in $(CPU_PLATFORMS); do \
		mkdir -p $${pair%:*} && \
		ln -sf ../libgputop-$${pair#*:}.so $${pair%:*}/libgputop-timer.so || exit; \
	done

uninstall-cpu-libraries:
	rm -rf '$(DESTDIR)$(wrappersdir)/cpu'

.PHONY: install-cpu-libraries uninstall-cpu-libraries

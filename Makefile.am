AM_CPPFLAGS = -I$(top_srcdir) -I$(top_builddir) -include config.h $(DEPS_CFLAGS)
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)
ARFLAGS = cr

# Each folder's fragment adds to these.
bin_PROGRAMS = gputop
pkglibexec_PROGRAMS =
# Also listed in noinst_PROGRAMS: they go to pkglibexecdir, and no --program-prefix renames them.
INTERNAL_TOOLS =
noinst_PROGRAMS =
noinst_LIBRARIES = libviewer.a
check_PROGRAMS =
check_LIBRARIES =
check_DATA =
EXTRA_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.md autogen.sh debian docs scripts setup.cfg
INSTALL_TARGETS =
UNINSTALL_TARGETS =

man1_MANS = docs/man/gputop.1

# Everything that gputop links apart from the launcher; the unit tests link it too.
libviewer_a_SOURCES =
nodist_libviewer_a_SOURCES =
gputop_SOURCES =
gputop_LDADD = libviewer.a $(VIEWER_LIBS)

include util/local.mk
include protocol/local.mk
include model/local.mk
include capture/local.mk
include tui/local.mk
include web/local.mk
include query/gl/local.mk
include query/device/local.mk
include query/device/intel/local.mk
include query/cpu/local.mk
include wrapper/local.mk
include wrapper/loader/local.mk
include wrapper/vulkan/local.mk
include wrapper/cpu/local.mk
include launcher/local.mk
include launcher/screen/local.mk
include tui/overlay/local.mk
include demo/local.mk
include completions/local.mk
include tests/local.mk

install-exec-local: $(INSTALL_TARGETS) $(INTERNAL_TOOLS)
	$(MKDIR_P) '$(DESTDIR)$(pkglibexecdir)'
	for program in $(INTERNAL_TOOLS); do \
		$(INSTALL_PROGRAM) $$program '$(DESTDIR)$(pkglibexecdir)' || exit; \
	done

uninstall-local: $(UNINSTALL_TARGETS)
	for program in $(INTERNAL_TOOLS); do rm -f '$(DESTDIR)$(pkglibexecdir)'/$$program; done

.PHONY: $(INSTALL_TARGETS) $(UNINSTALL_TARGETS)

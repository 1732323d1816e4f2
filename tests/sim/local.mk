if HAVE_SIMULATION
SIM_FILES = \
	tests/sim/buffers.c \
	tests/sim/descriptors.c \
	tests/sim/drm_core.c \
	tests/sim/files.c \
	tests/sim/gpu.c \
	tests/sim/i915.c \
	tests/sim/i915_query.c \
	tests/sim/oa_report.c \
	tests/sim/oa_stream.c \
	tests/sim/paths.c \
	tests/sim/pmu.c \
	tests/sim/queue.c \
	tests/sim/readings.c \
	tests/sim/settings.c \
	tests/sim/sim.h \
	tests/sim/xe.c

# It is loaded into programs that have no sanitizer runtime, so it leaves out the user's CFLAGS.
tests/sim/libsim.so: $(SIM_FILES)
	$(AM_V_CCLD)$(MKDIR_P) tests/sim && $(CC) $(AM_CPPFLAGS) $(AM_CFLAGS) -g -O1 -fno-sanitize=all \
		-U_FORTIFY_SOURCE -fvisibility=hidden -fPIC -shared -pthread -Wl,-Bsymbolic -o $@ \
		$(filter %.c,$^) -ldl

tests/sim/run: tests/sim/libsim.so
	$(AM_V_GEN)printf '#!/bin/sh\nexec %s -B -c %s --library %s "$$@"\n' "'$(PYTHON)'" \
		"'import sys; sys.path[0] = \"$(abs_srcdir)/tests\"; from sim.run import main; sys.exit(main())'" \
		"'$(abs_builddir)/tests/sim/libsim.so'" >$@ && chmod +x $@

check_PROGRAMS += tests/sim/client
tests_sim_client_LDADD = $(CLIENT_LIBS)
check_DATA += tests/sim/libsim.so tests/sim/run
CLEANFILES += tests/sim/libsim.so tests/sim/run
endif

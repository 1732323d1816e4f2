UNIT_TESTS += tests/intel/test_hybrid_cpu
tests_intel_test_hybrid_cpu_SOURCES = tests/intel/test_hybrid_cpu.c query/cpu/counters.c

if HAVE_DEMO
check_PROGRAMS += tests/intel/contexts
tests_intel_contexts_LDADD = $(EPOXY_LIBS)
endif

if HAVE_INTERCEPT
UNIT_TESTS += tests/intel/test_query_units
tests_intel_test_query_units_SOURCES = tests/intel/test_query_units.c query/gl/intel.c
UNIT_TESTS += tests/intel/test_monitor_sets
tests_intel_test_monitor_sets_SOURCES = tests/intel/test_monitor_sets.c query/gl/amd.c query/gl/sets.c
endif

if HAVE_INTEL_OA
OA_DECODER_FILES = query/device/intel/oa/decoder.c query/device/intel/oa/format.c

UNIT_TESTS += tests/intel/test_oa_decoder tests/intel/test_oa_layout
tests_intel_test_oa_decoder_SOURCES = tests/intel/test_oa_decoder.c $(OA_DECODER_FILES)
tests_intel_test_oa_layout_SOURCES = tests/intel/test_oa_layout.c query/device/intel/oa/format.c \
	query/device/intel/oa/inspect.c query/device/intel/oa/metrics.c

FUZZERS += tests/intel/fuzz_oa_reports
tests_intel_fuzz_oa_reports_SOURCES = tests/intel/fuzz_oa_reports.c $(OA_DECODER_FILES)
tests_intel_fuzz_oa_reports_LDFLAGS = -fsanitize=fuzzer

check_PROGRAMS += tests/intel/strange_igt.so
tests_intel_strange_igt_so_SOURCES = tests/intel/strange_igt.c
tests_intel_strange_igt_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_intel_strange_igt_so_LDFLAGS = -shared
tests_intel_strange_igt_so_LDADD =
endif

if HAVE_LEVEL_ZERO
check_PROGRAMS += tests/intel/ze_driver.so
tests_intel_ze_driver_so_SOURCES = \
	tests/intel/ze_driver/components.c \
	tests/intel/ze_driver/control.c \
	tests/intel/ze_driver/devices.c \
	tests/intel/ze_driver/driver.h \
	tests/intel/ze_driver/tables.c
nodist_tests_intel_ze_driver_so_SOURCES = tests/intel/ze_empty_tables.c
tests_intel_ze_driver_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_intel_ze_driver_so_LDFLAGS = -shared -Wl,-Bsymbolic
tests_intel_ze_driver_so_LDADD =

# Older loaders refuse a driver that lacks any table. These are weak, so tables.c overrides them.
tests/intel/ze_empty_tables.c: Makefile
	$(AM_V_GEN)$(MKDIR_P) tests/intel && \
	printf '#include <level_zero/%s_ddi.h>\n' ze zes zet | $(CC) -E $(DEPS_CFLAGS) - | \
	grep -oE '\bze[st]?Get\w+ProcAddrTable\b' | sort -u | \
	sed 's/.*/int &(void) __attribute__((weak)); int &(void) { return 0; }/' >$@
CLEANFILES += tests/intel/ze_empty_tables.c
endif

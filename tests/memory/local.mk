UNIT_TESTS += tests/memory/test_findings

FUZZERS += tests/memory/fuzz_object_records
tests_memory_fuzz_object_records_LDFLAGS = -fsanitize=fuzzer

if HAVE_INTERCEPT
UNIT_TESTS += tests/memory/test_ledger
tests_memory_test_ledger_SOURCES = tests/memory/test_ledger.c $(PROBE_LEDGER_FILES) \
	$(PROBE_GL_OBJECT_FILES)

check_PROGRAMS += tests/memory/objects
tests_memory_objects_LDADD = $(SURFACE_LIBS)
endif

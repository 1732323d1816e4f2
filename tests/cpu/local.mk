CPU_RIG = tests/cpu/rig.c tests/cpu/rig.h

UNIT_TESTS += tests/cpu/test_assembler tests/cpu/test_stacks tests/cpu/test_summary
tests_cpu_test_assembler_SOURCES = tests/cpu/test_assembler.c $(CPU_RIG)
tests_cpu_test_stacks_SOURCES = tests/cpu/test_stacks.c $(CPU_RIG)
tests_cpu_test_stacks_LDADD = tests/core/libscript.a $(LDADD)
tests_cpu_test_summary_SOURCES = tests/cpu/test_summary.c $(CPU_RIG)
tests_cpu_test_summary_LDADD = tests/core/libscript.a $(LDADD)

if HAVE_CPU
UNIT_TESTS += tests/cpu/test_looks tests/cpu/test_sources

FUZZERS += tests/cpu/fuzz_cpu_records tests/cpu/fuzz_perf_map
tests_cpu_fuzz_cpu_records_LDFLAGS = -fsanitize=fuzzer
tests_cpu_fuzz_perf_map_LDFLAGS = -fsanitize=fuzzer
endif

check_LIBRARIES += tests/core/libscript.a
tests_core_libscript_a_SOURCES = tests/core/script.c tests/core/script.h

UNIT_TESTS += \
	tests/core/test_basics \
	tests/core/test_decoder \
	tests/core/test_pacing \
	tests/core/test_reasons \
	tests/core/test_ring \
	tests/core/test_shared_work \
	tests/core/test_summary
tests_core_test_pacing_LDADD = tests/core/libscript.a $(LDADD)
tests_core_test_reasons_LDADD = tests/core/libscript.a $(LDADD)
tests_core_test_summary_LDADD = tests/core/libscript.a $(LDADD)

FUZZERS += tests/core/fuzz_frame_records
tests_core_fuzz_frame_records_LDFLAGS = -fsanitize=fuzzer

check_PROGRAMS += tests/core/churn
tests_core_churn_LDADD = $(SURFACE_LIBS)

UNIT_TESTS += tests/core/test_flight
tests_core_test_flight_SOURCES = tests/core/test_flight.c launcher/flight/recorder.c \
	launcher/flight/triggers.c $(SCENE_BUILDER)

check_LIBRARIES += tests/capture/libscene.a
tests_capture_libscene_a_SOURCES = tests/capture/scene.c tests/capture/scene.h $(SCENE_BUILDER)

check_PROGRAMS += tests/capture/synth
tests_capture_synth_LDADD = tests/capture/libscene.a $(LDADD)

UNIT_TESTS += tests/capture/test_compare tests/capture/test_store
tests_capture_test_store_LDADD = tests/capture/libscene.a $(LDADD)

FUZZERS += tests/capture/fuzz_capture tests/capture/fuzz_import
tests_capture_fuzz_capture_SOURCES = tests/capture/fuzz_capture.c tests/capture/exercise.c
tests_capture_fuzz_capture_LDADD = tests/capture/libscene.a $(LDADD)
tests_capture_fuzz_capture_LDFLAGS = -fsanitize=fuzzer
tests_capture_fuzz_import_SOURCES = tests/capture/fuzz_import.c tests/capture/exercise.c
tests_capture_fuzz_import_LDFLAGS = -fsanitize=fuzzer

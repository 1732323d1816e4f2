if HAVE_WEB
WEB_SCENE = tests/web/scene.c tests/web/scene.h $(SCENE_BUILDER)

check_PROGRAMS += tests/web/write_scene
tests_web_write_scene_SOURCES = tests/web/write_scene.c $(WEB_SCENE)

UNIT_TESTS += tests/web/test_access tests/web/test_tracks

FUZZERS += tests/web/fuzz_request
tests_web_fuzz_request_SOURCES = tests/web/fuzz_request.c $(WEB_SCENE)
tests_web_fuzz_request_LDFLAGS = -fsanitize=fuzzer
endif

TUI_SCENE = tests/tui/scene.c tests/tui/scene.h $(SCENE_BUILDER)

UNIT_TESTS += tests/tui/test_kit tests/tui/test_report tests/tui/test_rescue tests/tui/test_viewer
tests_tui_test_kit_SOURCES = tests/tui/test_kit.c $(TUI_SCENE)
tests_tui_test_report_SOURCES = tests/tui/test_report.c $(TUI_SCENE)
tests_tui_test_rescue_SOURCES = tests/tui/test_rescue.c
tests_tui_test_viewer_SOURCES = tests/tui/test_viewer.c $(TUI_SCENE)

FUZZERS += tests/tui/fuzz_output
tests_tui_fuzz_output_SOURCES = tests/tui/fuzz_output.c
tests_tui_fuzz_output_LDFLAGS = -fsanitize=fuzzer

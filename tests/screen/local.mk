UNIT_TESTS += tests/screen/test_shown
tests_screen_test_shown_LDADD = tests/core/libscript.a $(LDADD)

check_PROGRAMS += tests/screen/window
tests_screen_window_LDADD = $(CLIENT_LIBS)

check_LIBRARIES += tests/probe/libsurface.a
tests_probe_libsurface_a_SOURCES = tests/probe/surface.c tests/probe/surface.h
SURFACE_LIBS = tests/probe/libsurface.a $(CLIENT_LIBS) -lpthread

check_PROGRAMS += tests/probe/client
tests_probe_client_LDADD = $(SURFACE_LIBS)

if HAVE_INTERCEPT
UNIT_TESTS += tests/probe/test_probe_parts
tests_probe_test_probe_parts_SOURCES = tests/probe/test_probe_parts.c wrapper/core/gpu_clock.c \
	wrapper/gl/bytes.c wrapper/core/cpu_clock.c wrapper/gl/message_filter.c wrapper/core/budget.c \
	wrapper/core/program.c wrapper/core/spin.c wrapper/core/ticks.c query/gl/quirks.c

FUZZERS += tests/probe/fuzz_driver_strings
tests_probe_fuzz_driver_strings_SOURCES = tests/probe/fuzz_driver_strings.c query/gl/api.c
tests_probe_fuzz_driver_strings_LDFLAGS = -fsanitize=fuzzer

check_PROGRAMS += tests/probe/scenarios tests/probe/gaps
tests_probe_scenarios_SOURCES = \
	tests/probe/crowds.c \
	tests/probe/debug_hazards.c \
	tests/probe/hazards.c \
	tests/probe/lifecycles.c \
	tests/probe/scenario.c \
	tests/probe/scenario.h \
	tests/probe/scenes.c \
	tests/probe/workloads.c
tests_probe_scenarios_LDADD = $(SURFACE_LIBS)
tests_probe_gaps_LDADD = $(SURFACE_LIBS)

if HAVE_GLX
if HAVE_EGL
check_PROGRAMS += tests/bench/gameframe
tests_bench_gameframe_SOURCES = tests/bench/gameframe.c tests/loader/glbench/target.c
tests_bench_gameframe_LDADD = -lGL -lEGL -lX11
endif
endif
endif

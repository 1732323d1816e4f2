if HAVE_VULKAN
UNIT_TESTS += tests/vulkan/test_parts
tests_vulkan_test_parts_SOURCES = tests/vulkan/test_parts.c query/vulkan/clock.c \
	wrapper/core/gpu_clock.c wrapper/vulkan/map.c wrapper/vulkan/spans.c
endif

if HAVE_DEMO_VULKAN
check_PROGRAMS += tests/vulkan/client tests/vulkan/gameframe
tests_vulkan_client_SOURCES = tests/vulkan/client.c tests/vulkan/client.h tests/vulkan/recording.c
tests_vulkan_client_LDADD = $(WINDOW_LIBS)
tests_vulkan_gameframe_LDADD = $(WINDOW_LIBS)

BUILT_SOURCES += tests/vulkan/count.comp.h
CLEANFILES += tests/vulkan/count.comp.h
endif

UNIT_TESTS += tests/device/unit_fdinfo tests/device/unit_feed tests/device/unit_sensors \
	tests/device/unit_views

tests_device_unit_fdinfo_LDADD = libsampler.a $(LDADD)
tests_device_unit_sensors_LDADD = libsampler.a $(LDADD)
tests_device_unit_feed_SOURCES = tests/device/unit_feed.c tests/device/rig.c tests/device/rig.h
tests_device_unit_feed_LDADD = libsampler.a $(LDADD)
tests_device_unit_views_SOURCES = tests/device/unit_views.c tests/device/rig.c tests/device/rig.h
tests_device_unit_views_LDADD = libsampler.a $(LDADD)

# It is loaded into the sampler under NVML's own name, from a folder of its own.
check_PROGRAMS += tests/device/nvml/libnvidia-ml.so.1
tests_device_nvml_libnvidia_ml_so_1_SOURCES = tests/device/standin_nvml.c
tests_device_nvml_libnvidia_ml_so_1_CFLAGS = $(AM_CFLAGS) -fPIC
tests_device_nvml_libnvidia_ml_so_1_LDFLAGS = -shared
tests_device_nvml_libnvidia_ml_so_1_LDADD =

FUZZERS += tests/device/fuzz_fdinfo tests/device/fuzz_device_records
tests_device_fuzz_fdinfo_LDFLAGS = -fsanitize=fuzzer
tests_device_fuzz_fdinfo_LDADD = libsampler.a -lm
tests_device_fuzz_device_records_LDFLAGS = -fsanitize=fuzzer

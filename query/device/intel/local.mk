SAMPLER_BACKENDS += query/device/intel/absent.c query/device/intel/intel.h

if HAVE_LEVEL_ZERO
SAMPLER_BACKENDS += \
	query/device/intel/sysman/api.c \
	query/device/intel/sysman/api.h \
	query/device/intel/sysman/backend.c \
	query/device/intel/sysman/components.c \
	query/device/intel/sysman/cooling.c \
	query/device/intel/sysman/engines.c \
	query/device/intel/sysman/frequencies.c \
	query/device/intel/sysman/identity.c \
	query/device/intel/sysman/memories.c \
	query/device/intel/sysman/power.c \
	query/device/intel/sysman/processes.c \
	query/device/intel/sysman/sysman.h
endif

if HAVE_INTEL_OA
SAMPLER_BACKENDS += \
	query/device/intel/oa/backend.c \
	query/device/intel/oa/decoder.c \
	query/device/intel/oa/decoder.h \
	query/device/intel/oa/driver.h \
	query/device/intel/oa/format.c \
	query/device/intel/oa/format.h \
	query/device/intel/oa/i915.c \
	query/device/intel/oa/igt.h \
	query/device/intel/oa/inspect.c \
	query/device/intel/oa/inspect.h \
	query/device/intel/oa/metrics.c \
	query/device/intel/oa/metrics.h \
	query/device/intel/oa/stream.c \
	query/device/intel/oa/stream.h \
	query/device/intel/oa/xe.c \
	query/device/intel/oa/xe_uapi.h
endif

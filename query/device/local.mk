# The folders of other back ends add their sources and libraries to these.
SAMPLER_BACKENDS =
SAMPLER_LIBS = $(LIBDRM_LIBS) -ldl -lm

# All of the sampler but its main(), which the unit tests link too.
noinst_LIBRARIES += libsampler.a
libsampler_a_SOURCES = \
	query/device/backend.h \
	query/device/backends.c \
	query/device/backends.h \
	query/device/drm/amd_throttle.c \
	query/device/drm/amd_throttle.h \
	query/device/drm/clients.c \
	query/device/drm/clients.h \
	query/device/drm/drivers.c \
	query/device/drm/drm.h \
	query/device/drm/fdinfo.c \
	query/device/drm/fdinfo.h \
	query/device/drm/hwmon.c \
	query/device/drm/rapl.c \
	query/device/drm/scan.c \
	query/device/drm/scan.h \
	query/device/drm/sensors.c \
	query/device/drm/sensors.h \
	query/device/drm/sysfs.c \
	query/device/drm/usage.c \
	query/device/drm/vram.c \
	query/device/drm/vram.h \
	query/device/files.c \
	query/device/files.h \
	query/device/gpus.c \
	query/device/gpus.h \
	query/device/host.c \
	query/device/host.h \
	query/device/nvml/api.h \
	query/device/nvml/backend.c \
	query/device/nvml/gpm.c \
	query/device/nvml/gpu.h \
	query/device/nvml/library.c \
	query/device/nvml/library.h \
	query/device/nvml/nvml.h \
	query/device/nvml/processes.c \
	query/device/nvml/readings.c \
	query/device/privileges.c \
	query/device/privileges.h \
	query/device/quirks.c \
	query/device/quirks.h \
	query/device/report.c \
	query/device/report.h \
	query/device/roster.c \
	query/device/roster.h \
	query/device/rounds.c \
	query/device/rounds.h \
	query/device/source.c \
	query/device/source.h \
	query/device/worker.c \
	query/device/worker.h \
	util/files.c \
	$(SAMPLER_BACKENDS)

noinst_PROGRAMS += gputop-sampler
INTERNAL_TOOLS += gputop-sampler
gputop_sampler_SOURCES = query/device/main.c util/log.c util/memory.c
gputop_sampler_LDADD = libsampler.a $(SAMPLER_LIBS)

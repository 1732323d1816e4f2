/* The layouts are the gpu_metrics_v* structures of the kernel's kgd_pp_interface.h. */
#include "query/device/drm/amd_throttle.h"

#include "util/clock.h"
#include "util/files.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define FORMAT_OFFSET 2
#define CONTENT_OFFSET 3
#define HOTSPOT_OFFSET 6 /* degrees, in format 1 */
#define HOTSPOT_BIT (UINT64_C(1) << 36)
#define HOT_C 90

static const char *const reasons[] = { "power", "current", "thermal", "other" };

static const struct metrics_layout {
	uint8_t format, first_content, last_content;
	size_t offset, size;
	uint64_t masks[GPUTOP_COUNT(reasons)]; /* 0: it does not tell */
	bool counts; /* bit i stands for the i-th counter at `offset`, and is set if that grew */
} layouts[] = {
	/* indep_throttle_status, by the SMU_THROTTLER bits of amdgpu_smu.h */
	{ 1, 3, 3, 112, 8, { 0xffff, 0xffff0000, 0xffff00000000, 0xffff000000000000 } },
	{ 2, 2, 4, 120, 8, { 0xffff, 0xffff0000, 0xffff00000000, 0xffff000000000000 } },
	/* throttle_status, by smu13_driver_if_yellow_carp.h; the other users of 2.1 agree */
	{ 2, 1, 1, 108, 4, { 0x000f, 0x1980, 0x0670 } },
	/* throttle_residency_prochot, spl, fppt, sppt, thm_core, thm_gfx and thm_soc */
	{ 3, 0, 0, 228, 4 * GPUTOP_AMD_RESIDENCIES, { 0x0e, 0, 0x71 }, true },
};

static const struct metrics_layout *
read_metrics(const struct gputop_gpu *gpu, uint8_t *bytes, size_t room)
{
	char path[GPUTOP_PATH_BYTES];
	int fd = open(GPUTOP_PRINT(path, "%s/gpu_metrics", gpu->sysfs),
		      O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return NULL;
	ssize_t size = read(fd, bytes, room);
	close(fd);
	for (size_t i = 0; i < GPUTOP_COUNT(layouts); i++)
		if (size >= (ssize_t)(layouts[i].offset + layouts[i].size) &&
		    bytes[FORMAT_OFFSET] == layouts[i].format &&
		    bytes[CONTENT_OFFSET] >= layouts[i].first_content &&
		    bytes[CONTENT_OFFSET] <= layouts[i].last_content)
			return &layouts[i];
	return NULL;
}

/* These two return false if the status is unknown. */
static bool
read_growth(struct gputop_amd_throttle *throttle, const uint8_t *counters, uint64_t *status)
{
	struct gputop_amd_throttle before = *throttle;

	memcpy(throttle->residencies, counters, sizeof(throttle->residencies));
	throttle->has_residencies = true;
	for (size_t i = 0; i < GPUTOP_AMD_RESIDENCIES; i++)
		*status |= (uint64_t)(throttle->residencies[i] != before.residencies[i]) << i;
	return before.has_residencies;
}

static bool
read_bits(const struct metrics_layout *layout, const uint8_t *bytes, uint64_t *status)
{
	uint32_t narrow;
	uint16_t hotspot_c;

	memcpy(&narrow, bytes + layout->offset, sizeof(narrow));
	*status = narrow;
	if (layout->size == sizeof(*status))
		memcpy(status, bytes + layout->offset, sizeof(*status));
	/* The kernel fills the fields that a chip lacks with ones. */
	if (narrow == UINT32_MAX)
		return false;
	/* RDNA 3 has this bit set at nearly any temperature, as MangoHud's amdgpu.cpp notes. */
	memcpy(&hotspot_c, bytes + HOTSPOT_OFFSET, sizeof(hotspot_c));
	if (layout->format == 1 && hotspot_c < HOT_C)
		*status &= ~HOTSPOT_BIT;
	return true;
}

void
gputop_amd_throttle_report(struct gputop_amd_throttle *throttle, const struct gputop_gpu *gpu,
			   struct gputop_report *report)
{
	uint8_t bytes[512];
	const struct metrics_layout *layout = read_metrics(gpu, bytes, sizeof(bytes));
	uint64_t status = 0;

	if (!layout || !(layout->counts ? read_growth(throttle, bytes + layout->offset, &status)
					: read_bits(layout, bytes, &status)))
		return;
	for (size_t i = 0; i < GPUTOP_COUNT(reasons); i++)
		if (layout->masks[i])
			gputop_report_reading(
				report,
				&(struct gputop_reading){ GPUTOP_READING_THROTTLE, reasons[i],
							  status & layout->masks[i] ? 100 : 0 });
}

#include "query/gl/quirks.h"

#include "util/clock.h"

#include <fnmatch.h>

/* The first row that matches counts. Paths are under Mesa's src/gallium/drivers. */
static const struct driver {
	const char *vendor, *renderer; /* patterns */
	uint32_t quirks;
} drivers[] = {
	/* Zink has the name of the GPU under it, but Vulkan's queries. */
	{ "*", "zink*", 0 },
	/*
	 * panfrost/pan_context.c: panfrost_get_query_result() ignores `wait`.
	 * panfrost/pan_job.c: a timestamp takes a fresh batch, which submits the one before.
	 */
	{ "*", "*(Panfrost)*", GPUTOP_QUIRK_POLL_WAITS | GPUTOP_QUIRK_STAMP_SUBMITS },
	/* asahi/agx_query.c: agx_get_query_result() ignores `wait`. */
	{ "Mesa", "Apple *", GPUTOP_QUIRK_POLL_WAITS },
	/* v3d/v3d_query_pipe.c: a timestamp begins with v3d_flush(). */
	{ "Broadcom", "V3D *", GPUTOP_QUIRK_STAMP_SUBMITS },
	/* freedreno/a6xx/fd6_query.cc: a timestamp is that of the last tile. */
	{ "freedreno", "*", GPUTOP_QUIRK_LAST_TILE },
	/* crocus/crocus_query.c masks results to TIMESTAMP_BITS, and Mesa reports 64. */
	{ "Intel*", "Mesa *(SNB*", GPUTOP_QUIRK_36_BITS },
	{ "Intel*", "Mesa *(IVB*", GPUTOP_QUIRK_36_BITS },
	{ "Intel*", "Mesa *(BYT*", GPUTOP_QUIRK_36_BITS },
	{ "Intel*", "Mesa *(HSW*", GPUTOP_QUIRK_36_BITS },
	{ "Intel*", "Mesa *(CHV*", GPUTOP_QUIRK_36_BITS },
	{ "Intel*", "Mesa *(BSW*", GPUTOP_QUIRK_36_BITS },
	/* iris/iris_draw.c dispatches in the compute batch; iris_query.c stamps the render batch.
	 */
	{ "Intel", "Mesa Intel*", GPUTOP_QUIRK_COMPUTE_UNTIMED },
	/*
	 * Measured on driver 580 with threaded optimizations: GL_QUERY_RESULT_AVAILABLE and
	 * GL_QUERY_RESULT do not wait for the driver's thread, but GL_QUERY_RESULT_NO_WAIT does.
	 */
	{ "NVIDIA Corporation", "*", GPUTOP_QUIRK_FREE_POLLS },
};

uint32_t
gputop_quirks_of(const char *vendor, const char *renderer)
{
	for (size_t i = 0; vendor && renderer && i < GPUTOP_COUNT(drivers); i++)
		if (fnmatch(drivers[i].vendor, vendor, 0) == 0 &&
		    fnmatch(drivers[i].renderer, renderer, 0) == 0)
			return drivers[i].quirks;
	return 0;
}

const char *
gputop_quirk_consequence(enum gputop_quirk quirk)
{
	switch (quirk) {
	case GPUTOP_QUIRK_STAMP_SUBMITS:
		return "A timestamp would split this GPU's render passes, so only frames and "
		       "framebuffers have GPU times; debug groups and shaders have none.";
	case GPUTOP_QUIRK_LAST_TILE:
		return "this GPU draws in tiles, and a timestamp covers only the last of them";
	case GPUTOP_QUIRK_COMPUTE_UNTIMED:
		return "this driver's timestamps leave out compute shaders, which the program uses";
	default:
		return NULL;
	}
}

/* The layouts of the reports that an OA unit writes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GPUTOP_OA_MAX_REPORT_BYTES 576
#define GPUTOP_OA_MAX_DELTAS 128

/* The growth of each raw counter, in the order that IGT's equations expect. */
struct gputop_oa_deltas {
	uint64_t values[GPUTOP_OA_MAX_DELTAS]; /* the first is the timestamp */
};

/* Neighbouring counters of one width. Those of 40 bits keep their top byte elsewhere. */
struct gputop_oa_run {
	uint16_t offset;
	uint8_t count;
	uint8_t bits;
};

struct gputop_oa_format {
	size_t size;
	int i915_id;       /* enum drm_i915_oa_format, which libi915_perf uses too; 0: none */
	int xe_library_id; /* libxe_oa's enum intel_xe_oa_format_name; 0: none */
	uint32_t xe_id;    /* DRM_XE_OA_PROPERTY_OA_FORMAT */
	bool is_media;     /* it comes from the media engines' unit */
	struct gputop_oa_run runs[10]; /* ended by a count of 0 */
};

extern const struct gputop_oa_format gputop_oa_formats[];
extern const size_t gputop_oa_format_count;

/* Adds the growth from one report to the next. Each counter may have wrapped once. */
void gputop_oa_accumulate(const struct gputop_oa_format *format, const uint8_t *earlier,
			  const uint8_t *later, struct gputop_oa_deltas *deltas);

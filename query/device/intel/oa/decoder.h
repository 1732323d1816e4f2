/* Turns what an OA stream gives into the growth of each raw counter. */
#pragma once

#include "query/device/intel/oa/format.h"

/* Zero it, and set the format. */
struct gputop_oa_decoder {
	const struct gputop_oa_format *format;
	struct gputop_oa_deltas deltas; /* the user takes these, and zeroes them */
	uint64_t losses;
	bool has_last;
	uint8_t last[GPUTOP_OA_MAX_REPORT_BYTES];
};

/* Takes one read of an xe stream: whole reports, and nothing else. Returns 0 or -EBADMSG. */
int gputop_oa_decode_reports(struct gputop_oa_decoder *decoder, const uint8_t *bytes, size_t size);

/* Takes one read of an i915 stream: whole records with headers. Returns 0 or -EBADMSG. */
int gputop_oa_decode_records(struct gputop_oa_decoder *decoder, const uint8_t *bytes, size_t size);

/* Notes lost reports. The gap is left out, as counters may have wrapped many times in it. */
void gputop_oa_decode_loss(struct gputop_oa_decoder *decoder);

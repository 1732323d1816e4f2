#include "model/cpu/request.h"

struct gputop_cpu_request gputop_cpu_request;

const struct gputop_cpu_profile *
gputop_cpu_chosen_profile(const struct gputop_cpu_summary *summary, bool slow_frames)
{
	return slow_frames ? &summary->slow_profile : &summary->profile;
}

const struct gputop_cpu_hotspot *
gputop_cpu_chosen_hotspots(const struct gputop_cpu_summary *summary, bool slow_frames,
			   size_t *count)
{
	*count = slow_frames ? summary->slow_hotspot_count : summary->hotspot_count;
	return slow_frames ? summary->slow_hotspots : summary->hotspots;
}

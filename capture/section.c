#include "capture/section.h"

#include "capture/cpu/section.h"
#include "capture/device/section.h"
#include "capture/frames/section.h"
#include "capture/frames/summaries.h"
#include "capture/marks/section.h"
#include "capture/memory/section.h"
#include "capture/run.h"

const struct gputop_section *const gputop_sections[] = {
	&gputop_run_section,
	&gputop_frames_section,
	&gputop_device_section,
	&gputop_cpu_section,
	&gputop_marks_section,
	&gputop_memory_section, /* after the stacks, which it refers to */
	&gputop_summaries_section,
	NULL,
};

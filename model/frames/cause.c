#include "model/frames/cause.h"

const struct gputop_cause_info gputop_causes[GPUTOP_CAUSE_COUNT] = {
	[GPUTOP_CAUSE_SHADER] = { "shader", "of it building shaders",
				  "Build shaders while loading, or keep them in a cache on disk." },
	[GPUTOP_CAUSE_UPLOAD] = { "upload", "of it uploading",
				  "Spread uploads over frames, into storage that is not in use." },
	[GPUTOP_CAUSE_READBACK] = { "readback", "of it reading back",
				    "Copy into a buffer, and read that a few frames later." },
	[GPUTOP_CAUSE_SYNC] = { "sync", "of it waiting for the GPU",
				"Poll a fence in a later frame instead of waiting for the GPU." },
	[GPUTOP_CAUSE_CPU] = { "cpu", "of it running on the CPU",
			       "Start with the stack that was hot in that frame." },
	[GPUTOP_CAUSE_WAIT] = { "wait", "of it blocked or preempted",
				"Keep file reads, locks and sleeps off the rendering thread." },
	[GPUTOP_CAUSE_GPU] = { "gpu", "of GPU work behind it",
			       "See which pass grew, and spread its work over several frames." },
	[GPUTOP_CAUSE_PRESENT] = { "present", "of it in the swap",
				   "Suspect the compositor, a resize, or work that the driver left "
				   "for the swap." },
	[GPUTOP_CAUSE_UNKNOWN] = { "unknown", "",
				   "Nothing that was measured grew enough to explain it." },
};

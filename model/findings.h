/* What a reader should know of a run besides its verdict, as sentences, the weightiest first. */
#pragma once

#include "model/summary.h"

enum gputop_finding_level {
	GPUTOP_FINDING_FAULT,   /* the player saw it, or will */
	GPUTOP_FINDING_WARNING, /* it costs time, or the figures need care */
	GPUTOP_FINDING_FACT,    /* where the time goes */
	GPUTOP_FINDING_LEVEL_COUNT,
};

struct gputop_finding {
	enum gputop_finding_level level;
	char *text;
	const char *advice;               /* or NULL */
	const struct gputop_hitch *hitch; /* the one that it is about, in the summary; or NULL */
};

struct gputop_findings {
	struct gputop_finding *items;
	size_t count;
};

/* For one stream and the run around it. Either can be NULL. Good for as long as they are. */
struct gputop_findings gputop_find_findings(const struct gputop_summary *run,
					    const struct gputop_stream_summary *stream);

void gputop_findings_free(struct gputop_findings *findings);

/* Would CPU samples answer something that these figures leave open, and has the run none? */
bool gputop_wants_cpu_samples(const struct gputop_stream_summary *stream);

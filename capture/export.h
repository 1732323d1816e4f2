/* Writes a capture or an imported log in another tool's format, in one pass and flat memory. */
#pragma once

#include "capture/load.h"

#include <stdio.h>

struct gputop_export {
	const char *path;    /* of the input */
	const char *process; /* see gputop_process_matches() */
	FILE *out;
	bool slow_frames;   /* for a format of CPU stacks: only the samples in hitches */
	const char *folder; /* for a format of many files, whose names go to `out` */
	const struct gputop_session *session;
	uint32_t stream_id; /* for a format of one stream: the one with the most frames */
	int64_t frames;     /* handed to frame() so far */
	void *state;        /* the format's, zeroed */
};

/* A format is one constant table, and one line in export.c. Each function is optional. */
struct gputop_exporter {
	const char *name;
	bool binary;
	bool one_stream;
	bool stacks;
	bool to_folder;
	size_t state_size;
	/* In the first commit, when the contexts of a capture and the columns of a log are known.
	 */
	void (*begin)(struct gputop_export *export);
	/* In each commit: for each fresh frame in the session's range, in time order; then once. */
	void (*frame)(struct gputop_export *export, const struct gputop_stream *stream,
		      size_t index);
	void (*commit)(struct gputop_export *export);
	int (*end)(struct gputop_export *export, struct gputop_error *error);
	void (*release)(void *state);
};

extern const struct gputop_exporter gputop_csv_exporter, gputop_trace_exporter,
	gputop_folded_exporter, gputop_pprof_exporter, gputop_mangohud_exporter,
	gputop_shaders_exporter;

/* Returns NULL if there is no such format. */
const struct gputop_exporter *gputop_exporter_find(const char *name);

/* Loads export->path into a new `session`, writing to export->out as it goes. */
int gputop_export(const struct gputop_exporter *exporter, struct gputop_export *export,
		  struct gputop_session *session, const struct gputop_load_options *options,
		  struct gputop_error *error);

/* For the formats of CPU stacks. Fails if there are no samples to export. Free the summary. */
int gputop_export_cpu_summary(const struct gputop_export *export,
			      struct gputop_cpu_summary **summary, struct gputop_error *error);

/* Is this thread of the session's CPU model in `process`? See gputop_process_matches(). */
bool gputop_thread_in_process(const struct gputop_session *session, uint32_t thread,
			      const char *process);

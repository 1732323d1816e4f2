/* The sampler's own side of a report: a run of records, as they go to gputop. */
#pragma once

#include "query/device/backend.h"

struct gputop_report {
	unsigned char *bytes;
	size_t size;
	size_t capacity;
	const char *sysroot;
	bool facts_only; /* drop readings and processes */
};

/* Starts an answer. `key` is the GPU that the source is confined to, and `problem` its failure. */
void gputop_report_begin(struct gputop_report *report, uint32_t number,
			 const struct gputop_backend *backend, const char *key,
			 const char *problem);

/* As gputop_report_device(), for one that is not being read. */
void gputop_report_unread_device(struct gputop_report *report, const char *key,
				 enum gputop_device_state state, const char *why);

void gputop_report_end(struct gputop_report *report);
void gputop_report_round(struct gputop_report *report, int64_t time_ns, uint32_t late);

/* Writes the records, and empties the report. Returns 0 or a negative errno. */
int gputop_report_flush(struct gputop_report *report, int fd);

/* Returns the record after `record`, the first for NULL, or NULL if no whole one follows. */
const struct gputop_device_record *gputop_report_next(const struct gputop_report *report,
						      const struct gputop_device_record *record);

/* Makes room for `size` more bytes, and returns where they go. */
unsigned char *gputop_report_reserve(struct gputop_report *report, size_t size);

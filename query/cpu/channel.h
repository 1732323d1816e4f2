/* Turns the records of one thread's channel into events. It trusts nothing in them. */
#pragma once

#include "protocol/cpu_events.h"

/* Start with a zeroed struct that has the fields down to `data` set. */
struct gputop_cpu_reader {
	int32_t pid, tid;
	bool ignores_timer; /* another method samples this thread */
	struct gputop_cpu_events *events;
	uint32_t (*add_kind)(void *data, const char *domain, const char *name, bool is_frame);
	void *data;

	int64_t opened_ns;
	int64_t thread_begun_ns;
	bool needs_name; /* its thread lives, and has not said its name since it began */
	bool thread_ended;
	uint32_t interval_us;  /* 0: it is no timer's channel */
	bool has_new_samples;  /* in this batch */
	int64_t first_mark_ns; /* of this batch, or 0 */
	uint32_t kind_count;
	uint32_t kinds[GPUTOP_CPU_MAX_THREAD_KINDS];
};

/* A gputop_record_handler, for a reader. */
void gputop_cpu_reader_record(const struct gputop_record *record, void *data);

/* Call after each read of the channel, with the bytes that were overwritten unread. */
void gputop_cpu_reader_end_batch(struct gputop_cpu_reader *reader, int64_t lost_bytes);

/* The thread, or its process, is gone. */
void gputop_cpu_reader_close(struct gputop_cpu_reader *reader);

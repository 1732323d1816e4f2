/* One channel's frames: their numbers and clocks, and finding a viewer for them. */
#pragma once

#include "wrapper/core/cpu_clock.h"
#include "wrapper/core/output.h"

/* One thread at a time uses it. */
struct gputop_frame_writer {
	/* The last frame's, until it is reused. The API's probe fills in what it drew, and where.
	 */
	struct gputop_frame_record record;
	struct gputop_cpu_clock cpu_clock;
	bool is_turned_away; /* by a viewer whose queue was full, at the last offer */
	int64_t created_ns;
	int64_t next_check_in_ns;
	struct gputop_output output;
};

/* `writer` starts zeroed. Returns false, and says why, if the channel cannot be made. */
bool gputop_frame_writer_open(struct gputop_frame_writer *writer, const char *api, uint32_t number);

/* Looks for a viewer if there is none. It is due at `next_check_in_ns`, about once a second. */
void gputop_frame_writer_check_in(struct gputop_frame_writer *writer, int64_t now_ns);

/* Call before closing. Returns false if a viewer listens, but has had no room for the channel. */
bool gputop_frame_writer_hand_over(struct gputop_frame_writer *writer);

/* The frames from now on are this thread's. */
void gputop_frame_writer_set_thread(struct gputop_frame_writer *writer);

/* Call in a forked child. If it goes on drawing, it gets a channel and frames of its own. */
void gputop_frame_writer_after_fork(struct gputop_frame_writer *writer);

/* Call just before the call that ends the frame. */
static inline void
gputop_frame_writer_begin_swap(struct gputop_frame_writer *writer)
{
	struct gputop_frame_record *record = &writer->record;

	record->swap_begin_ns = gputop_now_ns();
	record->cpu_before_swap_ns = GPUTOP_UNKNOWN;
	if (gputop_cpu_clock_wants_before(&writer->cpu_clock, record->swap_begin_ns,
					  record->swap_begin_ns - record->swap_end_ns))
		record->cpu_before_swap_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* That call returned at `end_ns`. Gives the frame its number. */
static inline void
gputop_frame_writer_end_swap(struct gputop_frame_writer *writer, int64_t end_ns)
{
	struct gputop_frame_record *record = &writer->record;

	record->cpu_after_swap_ns = GPUTOP_UNKNOWN;
	if (gputop_cpu_clock_wants_after(&writer->cpu_clock))
		record->cpu_after_swap_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	record->frame++;
	record->swap_end_ns = end_ns;
}

static inline void
gputop_frame_writer_publish(struct gputop_frame_writer *writer)
{
	gputop_output_write_sized(&writer->output, &writer->record.header, sizeof(writer->record));
}

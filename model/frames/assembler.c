#include "model/frames/assembler.h"

#include "model/session.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* Far more than the probe has in flight: only a broken one gets here. */
#define MAX_OPEN_FRAMES 65536

struct open_frame {
	int64_t frame; /* the probe's number */
	int64_t outside_ns;
	int64_t place;   /* in its stream, counting forgotten frames */
	uint32_t stream; /* indexes the context's streams, or is GPUTOP_NONE outside the window */
	bool awaits_gpu;
};

/* Where a stream's last frame left off. */
struct gputop_stream_mark {
	int64_t number;
	struct gputop_swap_totals totals;
	bool has_time, has_cpu;
};

static struct open_frame *
open_frame_at(const struct gputop_assembler *assembler, size_t index)
{
	return gputop_series_at(&assembler->open, index);
}

static struct gputop_frame *
frame_of(const struct gputop_assembler *assembler, const struct open_frame *open)
{
	if (open->stream == GPUTOP_NONE)
		return NULL;

	const struct gputop_stream *stream = assembler->context->streams[open->stream];
	return gputop_stream_frame(stream, (size_t)open->place - stream->forgotten);
}

/* Gives each frame that awaited a CPU reading its share, which may be NAN. */
static void
resolve_cpu(struct gputop_assembler *assembler, double share)
{
	struct gputop_swap_totals *totals = &assembler->totals;

	for (; assembler->cpu_open; assembler->cpu_open--) {
		const struct open_frame *open =
			open_frame_at(assembler, assembler->open.count - assembler->cpu_open);
		struct gputop_frame *frame = frame_of(assembler, open);

		if (isnan(share))
			totals->cpu_gaps++;
		else
			totals->cpu_ns += (int64_t)(share * (double)open->outside_ns);
		if (!frame)
			continue;

		struct gputop_stream_mark *mark = &assembler->marks[open->stream];
		if (frame->frame_ns != GPUTOP_UNKNOWN && mark->has_cpu &&
		    mark->totals.cpu_gaps == totals->cpu_gaps) {
			frame->cpu_ns = totals->cpu_ns - mark->totals.cpu_ns;
			frame->wait_ns = frame->frame_ns - frame->swap_ns - frame->cpu_ns;
		}
		mark->has_cpu = true;
		mark->totals.cpu_gaps = totals->cpu_gaps;
		mark->totals.cpu_ns = totals->cpu_ns;
	}
}

static void
settle(struct gputop_assembler *assembler)
{
	struct gputop_series *queue = &assembler->open;

	for (; queue->fresh < queue->count - assembler->cpu_open; queue->fresh++) {
		const struct open_frame *open = open_frame_at(assembler, queue->fresh);

		if (open->awaits_gpu && (uint64_t)open->frame > assembler->gpu_settled_frame &&
		    queue->count - queue->fresh <= MAX_OPEN_FRAMES)
			break;
		if (open->stream != GPUTOP_NONE)
			assembler->context->streams[open->stream]->unsettled--;
	}
	gputop_series_trim(queue, queue->count - queue->fresh + 256, NULL);
}

/* Returns the index of the drawable's stream, which has a mark, or GPUTOP_NONE. */
static uint32_t
find_stream(struct gputop_assembler *assembler, uint64_t drawable)
{
	struct gputop_context *context = assembler->context;
	const struct gputop_stream *stream = gputop_context_stream(context, drawable);

	while (assembler->mark_count < context->stream_count)
		(void)GPUTOP_APPEND(assembler->marks, assembler->mark_count);
	for (uint32_t i = 0; i < context->stream_count; i++) {
		if (context->streams[i] == stream)
			return i;
	}
	gputop_session_notice(context->session, GPUTOP_TOPIC_RUN,
			      "A context swapped more than %u drawables; frames of the later ones "
			      "are left out.",
			      GPUTOP_MAX_STREAMS);
	return GPUTOP_NONE;
}

static struct gputop_frame *
add_to_stream(struct gputop_assembler *assembler, struct open_frame *open,
	      const struct gputop_frame_record *record, int64_t skipped)
{
	struct gputop_stream *stream = assembler->context->streams[open->stream];
	struct gputop_stream_mark *mark = &assembler->marks[open->stream];
	const struct gputop_swap_totals *totals = &assembler->totals;

	/* Which drawable a lost frame was for is not known: the next to swap takes it. */
	mark->number += 1 + skipped;
	if (!mark->has_time && assembler->window.joined_late)
		stream->first_number = mark->number;
	assembler->last_number = mark->number;
	open->place = (int64_t)(stream->forgotten + stream->frames.count);

	struct gputop_frame *frame = gputop_stream_add_frame(stream, mark->number, totals->end_ns);
	stream->unsettled++;
	if (mark->has_time && mark->totals.gaps == totals->gaps) {
		frame->frame_ns = totals->end_ns - mark->totals.end_ns;
		frame->swap_ns = totals->swap_ns - mark->totals.swap_ns;
	}
	mark->has_time = true;
	mark->totals.gaps = totals->gaps;
	mark->totals.end_ns = totals->end_ns;
	mark->totals.swap_ns = totals->swap_ns;

	gputop_frame_take_figures(frame, record);
	if (assembler->context->hosts_work)
		frame->shared_draws = 0;
	frame->tid = record->header.value;
	frame->width = record->width;
	frame->height = record->height;
	frame->experiments = record->experiments % GPUTOP_EXPERIMENT_COMBINATIONS;
	frame->swap_interval = record->swap_interval;
	return frame;
}

struct gputop_frame *
gputop_assembler_add(struct gputop_assembler *assembler, const struct gputop_frame_record *record)
{
	struct gputop_swap_totals *totals = &assembler->totals;
	int64_t skipped =
		(int64_t)(record->frame - assembler->last_frame - 1) + assembler->lost_before_work;
	int64_t outside_ns = record->swap_begin_ns - totals->end_ns;
	struct gputop_frame *frame = NULL;
	double share;

	if (record->swap_end_ns < assembler->window.range.begin_ns) {
		assembler->window.joined_late = true;
		return NULL;
	}
	if (!assembler->last_frame && assembler->window.joined_late)
		assembler->window.last_frame =
			gputop_add_known(assembler->window.last_frame, skipped);
	if (skipped || record->header.value != assembler->last_tid ||
	    assembler->cpu_open == MAX_OPEN_FRAMES) {
		resolve_cpu(assembler, NAN);
		assembler->thread_time.has_reading = false;
	}
	/* A stream counts a gap by the frame after it, and here that frame is left out. */
	if ((int64_t)assembler->last_frame < assembler->window.last_frame &&
	    (int64_t)record->frame > assembler->window.last_frame)
		gputop_session_notice(assembler->context->session, GPUTOP_TOPIC_RUN,
				      "The last %" PRId64
				      " frames before the limit were lost, as gputop fell behind.",
				      assembler->window.last_frame -
					      (int64_t)assembler->last_frame);
	assembler->open.item_size = sizeof(struct open_frame);
	assembler->last_frame = record->frame;
	assembler->lost_before_work = 0;
	assembler->last_tid = record->header.value;
	totals->gaps += skipped > 0;
	totals->end_ns = record->swap_end_ns;
	totals->swap_ns += record->swap_end_ns - record->swap_begin_ns;

	/* A frame past the window can still bring the CPU reading that earlier ones await. */
	struct open_frame *open = gputop_series_append(&assembler->open);
	*open = (struct open_frame){ (int64_t)record->frame, outside_ns, 0, GPUTOP_NONE, false };
	if (open->frame <= assembler->window.last_frame &&
	    gputop_range_holds(assembler->window.range, record->swap_end_ns))
		open->stream = find_stream(assembler, record->drawable);
	if (open->stream != GPUTOP_NONE) {
		open->awaits_gpu = record->flags & GPUTOP_FRAME_AWAITS_GPU;
		frame = add_to_stream(assembler, open, record, skipped);
	}

	assembler->cpu_open++;
	if (gputop_thread_time_add(&assembler->thread_time, record, outside_ns, &share))
		resolve_cpu(assembler, share);
	settle(assembler);
	return frame;
}

bool
gputop_assembler_pass_over(struct gputop_assembler *assembler,
			   const struct gputop_frame_record *record)
{
	int64_t skipped = (int64_t)(record->frame - assembler->last_frame - 1), numbers = 1;
	bool is_wanted = (int64_t)assembler->last_frame < assembler->window.last_frame &&
			 gputop_range_holds(assembler->window.range, record->swap_end_ns);

	/* Only a context that has ended frames can have lost any. */
	if (assembler->mark_count)
		assembler->lost_before_work += skipped;
	else
		numbers += skipped;
	if (numbers > 1 && (assembler->last_frame || !assembler->window.joined_late))
		gputop_session_notice(assembler->context->session, GPUTOP_TOPIC_RUN,
				      "Some work of context %" PRIu32
				      " was lost, as gputop fell behind.",
				      assembler->context->number);
	assembler->window.last_frame = gputop_add_known(assembler->window.last_frame, numbers);
	assembler->last_frame = record->frame;
	return is_wanted;
}

struct gputop_frame *
gputop_assembler_find(const struct gputop_assembler *assembler, uint64_t frame)
{
	size_t index = gputop_series_search(&assembler->open, offsetof(struct open_frame, frame),
					    (int64_t)frame);

	if (index < assembler->open.fresh || index == assembler->open.count ||
	    (uint64_t)open_frame_at(assembler, index)->frame != frame)
		return NULL;
	return frame_of(assembler, open_frame_at(assembler, index));
}

void
gputop_assembler_settle_gpu(struct gputop_assembler *assembler, uint64_t frame)
{
	if (frame > assembler->gpu_settled_frame)
		assembler->gpu_settled_frame = frame;
	settle(assembler);
}

bool
gputop_assembler_is_complete(const struct gputop_assembler *assembler)
{
	const struct gputop_series *queue = &assembler->open;

	return (int64_t)assembler->last_frame >= assembler->window.last_frame &&
	       (queue->fresh == queue->count ||
		open_frame_at(assembler, queue->fresh)->frame > assembler->window.last_frame);
}

void
gputop_assembler_finish(struct gputop_assembler *assembler)
{
	resolve_cpu(assembler, NAN);
	gputop_assembler_settle_gpu(assembler, UINT64_MAX);
	gputop_series_free(&assembler->open, NULL);
	free(assembler->marks);
}

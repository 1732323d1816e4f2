#include "model/frames/shared_work.h"

#include "model/session.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* A context is asked for its GPU results only while it is current, which may be never again. */
#define PATIENCE_NS (500 * GPUTOP_NS_PER_MS)
/* How long a new context's channel may take to be accepted. */
#define ACCEPT_NS (20 * GPUTOP_NS_PER_MS)
#define MAX_AWAITED_PIECES 16384U

/*
 * A piece is a frame whose `frame_ns` is how long the work took. Those before the series' `fresh`
 * have their GPU results.
 */
static struct gputop_frame *
piece_at(const struct gputop_context *context, size_t index)
{
	return gputop_series_at(&context->work, index);
}

static bool
has_gpu_work(const struct gputop_frame *frame)
{
	return frame->draws > 0 || frame->dispatches > 0;
}

void
gputop_shared_work_add(struct gputop_context *context, const struct gputop_frame_record *record,
		       struct gputop_frame_detail *detail)
{
	struct gputop_series *work = &context->work;
	struct gputop_frame *piece = gputop_series_append(work);

	gputop_frame_clear(piece);
	gputop_frame_take_figures(piece, record);
	piece->number = (int64_t)record->frame;
	piece->end_ns = record->swap_end_ns;
	piece->frame_ns = record->swap_end_ns - record->swap_begin_ns;
	piece->tid = record->header.value;
	piece->detail = detail;
	if ((!(record->flags & GPUTOP_FRAME_AWAITS_GPU) && work->fresh == work->count - 1) ||
	    work->count - work->fresh > MAX_AWAITED_PIECES)
		work->fresh++;
}

struct gputop_frame *
gputop_shared_work_find(const struct gputop_context *context, uint64_t number)
{
	size_t index = gputop_series_search(&context->work, offsetof(struct gputop_frame, number),
					    (int64_t)number);

	if (index < context->work.fresh || index == context->work.count)
		return NULL;
	return (uint64_t)piece_at(context, index)->number == number ? piece_at(context, index)
								    : NULL;
}

void
gputop_shared_work_settle_gpu(struct gputop_context *context, uint64_t number)
{
	struct gputop_series *work = &context->work;

	while (work->fresh < work->count &&
	       (uint64_t)piece_at(context, work->fresh)->number <= number)
		work->fresh++;
}

/* A piece on its way into a frame, or into an earlier piece of its own context. */
struct transfer {
	const struct gputop_context *source;
	const struct gputop_frame *piece;
	struct gputop_context *host;
	struct gputop_frame *frame;
};

static uint32_t
host_name(const struct transfer *transfer, uint32_t name)
{
	if (name == GPUTOP_NONE || transfer->host == transfer->source)
		return name;
	return gputop_context_add_name(transfer->host, gputop_context_name(transfer->source, name));
}

static void
move_call(const struct transfer *transfer, struct gputop_frame_call call)
{
	const struct gputop_frame_detail *detail = transfer->frame->detail;
	uint32_t tid = call.tid ? call.tid : transfer->piece->tid;

	call.name = host_name(transfer, call.name);
	call.object = call.object ? host_name(transfer, call.object - 1) + 1 : 0;
	call.tid = tid == transfer->frame->tid ? 0 : tid;
	call.context = transfer->host == transfer->source ? 0 : transfer->source->number;
	for (uint32_t i = 0; detail && i < detail->call_count; i++) {
		struct gputop_frame_call *same = &detail->calls[i];

		if (same->name != call.name || same->call_class != call.call_class ||
		    same->tid != call.tid || same->context != call.context)
			continue;
		call.count = MIN(call.count + same->count, UINT32_MAX);
		call.total_ns = gputop_add_known(call.total_ns, same->total_ns);
		call.bytes = gputop_add_known(call.bytes, same->bytes);
		if (same->longest_ns > call.longest_ns) {
			call.longest_ns = same->longest_ns;
			call.longest_begin_ns = same->longest_begin_ns;
			call.object = same->object;
		}
		*same = call;
		return;
	}
	if (!detail || detail->call_count < GPUTOP_MAX_NAMES)
		*gputop_frame_add_call(transfer->frame) = call;
}

/* The source's pass as the host numbers it, inside `root`. */
static uint32_t
host_pass(const struct transfer *transfer, uint32_t root, uint32_t pass)
{
	uint32_t path[GPUTOP_MAX_PASS_DEPTH], depth = 0;

	if (transfer->host == transfer->source)
		return pass;
	for (; pass != GPUTOP_NONE; pass = transfer->source->passes[pass].parent)
		path[depth++] = transfer->source->passes[pass].name;
	while (depth && root != GPUTOP_NONE)
		root = gputop_context_add_pass(transfer->host, root,
					       host_name(transfer, path[--depth]));
	return root;
}

static void
add_run(const struct transfer *transfer, struct gputop_frame_pass run)
{
	const struct gputop_frame_detail *detail = transfer->frame->detail;

	if (run.pass != GPUTOP_NONE && (!detail || detail->pass_count < GPUTOP_MAX_PASSES))
		*gputop_frame_add_pass(transfer->frame) = run;
}

/* Another context's passes go inside one that is named after it. */
static void
move_passes(const struct transfer *transfer)
{
	const struct gputop_frame *piece = transfer->piece;
	uint32_t count = piece->detail ? piece->detail->pass_count : 0, root = GPUTOP_NONE;

	if (transfer->host != transfer->source && (count || has_gpu_work(piece))) {
		char *name = gputop_format("context %" PRIu32, transfer->source->number);

		root = gputop_context_add_pass(transfer->host, GPUTOP_NONE,
					       gputop_context_add_name(transfer->host, name));
		free(name);
		add_run(transfer, (struct gputop_frame_pass){
					  .pass = root,
					  .cpu_begin_ns = piece->end_ns - piece->frame_ns,
					  .cpu_ns = piece->frame_ns,
					  .gpu_begin_ns = piece->gpu_begin_ns,
					  .gpu_ns = piece->gpu_ns,
				  });
	}
	for (uint32_t i = 0; i < count; i++) {
		struct gputop_frame_pass run = piece->detail->passes[i];

		run.pass = host_pass(transfer, root, run.pass);
		add_run(transfer, run);
	}
}

static void
move_shader(const struct transfer *transfer, struct gputop_frame_shader times)
{
	const struct gputop_shader *shader = &transfer->source->shaders[times.shader];
	const struct gputop_frame_detail *detail = transfer->frame->detail;
	struct gputop_context *host = transfer->host;

	times.shader = gputop_index_find(&host->shader_index, &shader->hash, sizeof(shader->hash));
	if (times.shader == GPUTOP_NONE) {
		times.shader = gputop_context_add_shader(host, shader->hash, shader->name);
		if (times.shader == GPUTOP_NONE)
			return;
		host->shaders[times.shader].build_ns = shader->build_ns;
	}
	times.pass = host_name(transfer, times.pass);
	for (uint32_t i = 0; detail && i < detail->shader_count; i++) {
		struct gputop_frame_shader *same = &detail->shaders[i];

		if (same->shader == times.shader && same->pass == times.pass) {
			same->draws = gputop_add_known(same->draws, times.draws);
			same->gpu_ns = gputop_add_known(same->gpu_ns, times.gpu_ns);
			return;
		}
	}
	*gputop_frame_add_shader(transfer->frame) = times;
}

static void
move_figures(const struct transfer *transfer)
{
	const struct gputop_frame *piece = transfer->piece;
	struct gputop_frame *frame = transfer->frame;

	/* Part of a GPU time is no GPU time. */
	if (piece->gpu_ns == GPUTOP_UNKNOWN
		    ? has_gpu_work(piece)
		    : frame->gpu_ns == GPUTOP_UNKNOWN && has_gpu_work(frame))
		frame->gpu_ns = GPUTOP_UNKNOWN;
	else
		frame->gpu_ns = gputop_add_known(frame->gpu_ns, piece->gpu_ns);
	if (frame->gpu_begin_ns == GPUTOP_UNKNOWN ||
	    (piece->gpu_begin_ns != GPUTOP_UNKNOWN && piece->gpu_begin_ns < frame->gpu_begin_ns))
		frame->gpu_begin_ns = piece->gpu_begin_ns;

	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++) {
		int64_t *figure = gputop_frame_figure(frame, i);

		if (gputop_metrics[i].counted != GPUTOP_NOT_COUNTED)
			*figure = MIN(gputop_add_known(*figure, *gputop_frame_figure(piece, i)),
				      (int64_t)UINT32_MAX);
		else if (gputop_metrics[i].kind == GPUTOP_FIGURE_PART && piece->tid == frame->tid)
			*figure = gputop_add_known(*figure, *gputop_frame_figure(piece, i));
	}
	if (transfer->host != transfer->source)
		frame->shared_draws =
			MIN(gputop_add_known(frame->shared_draws, piece->draws), frame->draws);
}

static void
move_piece(const struct transfer *transfer)
{
	const struct gputop_frame_detail *detail = transfer->piece->detail;

	move_figures(transfer);
	move_passes(transfer);
	for (uint32_t i = 0; detail && i < detail->call_count; i++)
		move_call(transfer, detail->calls[i]);
	for (uint32_t i = 0; detail && i < detail->shader_count; i++)
		move_shader(transfer, detail->shaders[i]);
	if (detail && detail->shader_count && transfer->frame->detail)
		transfer->frame->detail->shaders_are_sampled |= detail->shaders_are_sampled;
}

/* The streams of the source's process that have frames, or may yet. */
struct hosts {
	struct gputop_stream **streams;
	size_t count;
	bool has_ended; /* no frame will be added */
	int64_t latest_ns;
};

static struct hosts
find_hosts(const struct gputop_context *source)
{
	struct hosts hosts = { .has_ended = true, .latest_ns = INT64_MIN };

	for (struct gputop_stream *stream = NULL;
	     (stream = gputop_session_next_stream(source->session, stream));) {
		size_t count = stream->frames.count;

		if (stream->context->pid != source->pid)
			continue;
		hosts.has_ended &= stream->context->ended;
		if (!count)
			continue;
		*GPUTOP_APPEND(hosts.streams, hosts.count) = stream;
		hosts.latest_ns =
			MAX(hosts.latest_ns, gputop_stream_frame(stream, count - 1)->end_ns);
	}
	return hosts;
}

/*
 * Picks the frame in progress: the first to end, and one on the same thread if there is one. Work
 * that comes late goes to the first frame that is not yet committed.
 * Returns false if there is none, or it is not ready.
 */
static bool
choose_frame(const struct hosts *hosts, struct transfer *transfer)
{
	const struct gputop_frame *piece = transfer->piece;
	bool is_overdue = piece->end_ns + PATIENCE_NS < hosts->latest_ns, is_ready = false;

	for (size_t i = 0; i < hosts->count; i++) {
		const struct gputop_stream *stream = hosts->streams[i];
		size_t index =
			MAX(gputop_stream_search(stream, piece->end_ns), stream->frames.fresh);

		if (index >=
		    (is_overdue ? gputop_stream_settled_end(stream) : stream->frames.count))
			continue;

		struct gputop_frame *frame = gputop_stream_frame(stream, index),
				    *best = transfer->frame;
		int closer = best ? (frame->tid == piece->tid) - (best->tid == piece->tid) : 1;
		if (closer > 0 || (!closer && frame->end_ns < best->end_ns)) {
			transfer->host = stream->context;
			transfer->frame = frame;
			is_ready = index < gputop_stream_settled_end(stream);
		}
	}
	return is_ready;
}

static void
announce(struct gputop_context *source, const struct transfer *transfer)
{
	if (source->shares_work || transfer->host == source)
		return;
	source->shares_work = transfer->host->hosts_work = true;
	gputop_session_notice(source->session, GPUTOP_TOPIC_RUN,
			      "Context %" PRIu32 " (thread %" PRIu32
			      ") works without ending frames, so "
			      "its work counts in the frames of context %" PRIu32 ".",
			      source->number, transfer->piece->tid, transfer->host->number);
}

static void
report_left_out(const struct gputop_context *source, const struct hosts *hosts,
		const struct gputop_frame *piece)
{
	int64_t calls = 0;

	/* Every run ends with part of a frame. */
	if (piece->end_ns - PATIENCE_NS < hosts->latest_ns)
		return;
	for (uint32_t i = 0; piece->detail && i < piece->detail->call_count; i++)
		calls += piece->detail->calls[i].count;
	if (!calls && !has_gpu_work(piece))
		return;

	/* Calls are published ahead of the draws around them, so no draws here is not known. */
	char work[80] = "";
	if (piece->draws > 0 || piece->dispatches > 0)
		snprintf(work, sizeof(work), "%" PRId64 " draws, %" PRId64 " dispatches and ",
			 piece->draws, piece->dispatches);
	gputop_session_notice(source->session, GPUTOP_TOPIC_RUN,
			      "No frame followed the last work of context %" PRIu32 ", so the "
			      "tables leave it out: %s%s%" PRId64 " timed calls.",
			      source->number, work, *work ? "" : "at least ", calls);
}

/* With no frame in sight, pieces are gathered into the first, so that memory stays flat. */
static void
gather(struct gputop_context *source, size_t first)
{
	struct gputop_series *work = &source->work;
	struct gputop_frame all = *piece_at(source, first);

	for (size_t i = first + 1; i < work->fresh; i++) {
		struct gputop_frame *piece = piece_at(source, i);

		move_piece(&(struct transfer){ source, piece, source, &all });
		all.frame_ns += piece->frame_ns;
		all.end_ns = piece->end_ns;
		all.number = piece->number;
		gputop_frame_release(piece);
	}
	piece_at(source, first)->detail = NULL;
	*piece_at(source, work->fresh - 1) = all;
}

static void
place_work(struct gputop_context *source)
{
	struct gputop_series *work = &source->work;
	struct hosts hosts = find_hosts(source);
	size_t placed = 0;

	while (work->fresh < work->count &&
	       piece_at(source, work->fresh)->end_ns + PATIENCE_NS < hosts.latest_ns)
		work->fresh++;
	for (; placed < work->fresh; placed++) {
		struct transfer transfer = { .source = source, .piece = piece_at(source, placed) };

		if (choose_frame(&hosts, &transfer)) {
			announce(source, &transfer);
			move_piece(&transfer);
			continue;
		}
		if (!transfer.frame) {
			gather(source, placed);
			placed = work->fresh - 1;
			if (hosts.has_ended ||
			    (source->ended &&
			     source->session->context_count > source->session->retention.contexts))
				report_left_out(source, &hosts, piece_at(source, placed++));
		}
		break;
	}
	gputop_series_drop(work, placed, gputop_frame_release);
	for (size_t i = 0; work->count && i < hosts.count; i++) {
		int64_t hold_ns = MAX(piece_at(source, 0)->end_ns, hosts.latest_ns - PATIENCE_NS);

		hosts.streams[i]->hold_ns = MIN(hosts.streams[i]->hold_ns, hold_ns);
	}
	free(hosts.streams);
}

void
gputop_shared_work_place(struct gputop_session *session)
{
	for (size_t i = 0; i < session->context_count; i++) {
		struct gputop_context *context = session->contexts[i];

		if (context->work.count)
			place_work(context);
		if (!session->read_ns || session->context_count == 1 || context->ended)
			continue;
		/* Channels are read in turn, so another's work for the newest frames may be unread.
		 */
		for (size_t j = 0; j < context->stream_count; j++)
			context->streams[j]->hold_ns =
				MIN(context->streams[j]->hold_ns, session->read_ns - ACCEPT_NS);
	}
}

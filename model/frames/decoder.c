#include "model/frames/decoder.h"

#include "model/frames/shared_work.h"
#include "model/marks/marks.h"
#include "model/session.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* Bounds that no run reaches, and below which sums cannot overflow. */
#define MAX_TIME_NS (INT64_C(1) << 61)
#define MAX_DURATION_NS (INT64_C(1) << 52)
#define MAX_FRAME (UINT64_C(1) << 52)
#define MAX_FRAME_CALLS 1024U

static bool
is_time(int64_t time_ns)
{
	return time_ns >= 0 && time_ns < MAX_TIME_NS;
}

static int64_t
time_or_unknown(int64_t time_ns)
{
	return is_time(time_ns) ? time_ns : GPUTOP_UNKNOWN;
}

static int64_t
amount_or_unknown(int64_t amount)
{
	return amount >= 0 && amount < MAX_DURATION_NS ? amount : GPUTOP_UNKNOWN;
}

/* Finds `count` texts in a row from `first`, all ending inside the record. */
static bool
split_texts(const struct gputop_record *record, const char *first, const char **texts, size_t count)
{
	const char *end = (const char *)record + record->size;

	for (size_t i = 0; i < count; i++) {
		const char *nul = memchr(first, '\0', (size_t)(end - first));

		if (!nul || nul - first >= GPUTOP_RECORD_BLOCK_BYTES)
			return false;
		texts[i] = first;
		first = nul + 1;
	}
	return true;
}

static uint32_t
name_of(const struct gputop_frame_decoder *decoder, uint32_t name)
{
	return name < decoder->name_count ? decoder->names[name] : GPUTOP_NONE;
}

static bool
read_name(struct gputop_frame_decoder *decoder, uint32_t name, const char *text)
{
	if (name >= GPUTOP_MAX_NAMES || name_of(decoder, name) != GPUTOP_NONE)
		return false;
	while (decoder->name_count <= name)
		*GPUTOP_APPEND(decoder->names, decoder->name_count) = GPUTOP_NONE;
	decoder->names[name] = gputop_context_add_name(decoder->assembler.context, text);
	return true;
}

static bool
read_text(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_text_record *record = bytes;
	struct gputop_context *context = decoder->assembler.context;
	uint32_t type = record->header.type, value = record->header.value;
	const char *texts[2];

	if (!split_texts(bytes, record->text, texts, type == GPUTOP_RECORD_COUNTER_SET ? 2 : 1))
		return false;
	if (type == GPUTOP_RECORD_NAME)
		return read_name(decoder, value, texts[0]);
	if (type == GPUTOP_RECORD_INFO && value < GPUTOP_INFO_COUNT)
		gputop_context_set_info(context, value, texts[0]);
	else if (type == GPUTOP_RECORD_NOTICE && value < GPUTOP_TOPIC_COUNT)
		gputop_session_notice(context->session, value, "%s", texts[0]);
	else if (type == GPUTOP_RECORD_COUNTER_SET && value == context->set_count &&
		 value < GPUTOP_MAX_COUNTER_SETS)
		gputop_context_add_set(context, texts[0], texts[1]);
	else
		return false;
	return true;
}

static bool
read_counter(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_counter_record *record = bytes;
	struct gputop_context *context = decoder->assembler.context;
	uint32_t set = record->header.value;
	const char *texts[3];

	if (set >= context->set_count || record->index != context->sets[set].counter_count ||
	    record->index >= GPUTOP_MAX_SET_COUNTERS ||
	    record->aggregate >= GPUTOP_AGGREGATE_COUNT ||
	    !split_texts(bytes, record->text, texts, GPUTOP_COUNT(texts)))
		return false;

	double maximum = isfinite(record->maximum) && record->maximum > 0 ? record->maximum : NAN;
	gputop_context_add_counter(context, set,
				   gputop_counter_make(texts[0], texts[1], texts[2],
						       context->sets[set].source, record->aggregate,
						       maximum));
	return true;
}

/* Returns the frame or piece of work of that number, if it can still change. */
static struct gputop_frame *
find_unsettled(const struct gputop_frame_decoder *decoder, uint64_t number)
{
	struct gputop_frame *frame = gputop_assembler_find(&decoder->assembler, number);

	return frame ? frame : gputop_shared_work_find(decoder->assembler.context, number);
}

/* Returns where a frame's details go, or NULL if it is too late or the frame was left out. */
static struct gputop_frame *
frame_for_details(struct gputop_frame_decoder *decoder, uint64_t frame)
{
	if (frame <= decoder->assembler.last_frame)
		return find_unsettled(decoder, frame);
	if ((uint64_t)decoder->early.number != frame) {
		gputop_frame_release(&decoder->early);
		decoder->early.number = (int64_t)frame;
	}
	return &decoder->early;
}

static struct gputop_frame_detail *
take_early_detail(struct gputop_frame_decoder *decoder, uint64_t frame)
{
	struct gputop_frame_detail *detail = decoder->early.detail;

	if ((uint64_t)decoder->early.number != frame)
		return NULL;
	decoder->early.detail = NULL;
	return detail;
}

static bool
read_frame(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_frame_record *record = bytes;
	struct gputop_assembler *assembler = &decoder->assembler;

	if (record->frame <= assembler->last_frame || record->frame >= MAX_FRAME ||
	    !is_time(record->swap_end_ns) || !is_time(record->swap_begin_ns) ||
	    record->swap_begin_ns > record->swap_end_ns)
		return false;
	if (record->flags & GPUTOP_FRAME_IS_WORK) {
		if (amount_or_unknown(record->swap_end_ns - record->swap_begin_ns) ==
		    GPUTOP_UNKNOWN)
			return false;
		if (gputop_assembler_pass_over(assembler, record))
			gputop_shared_work_add(assembler->context, record,
					       take_early_detail(decoder, record->frame));
		return true;
	}
	if (record->swap_begin_ns < assembler->totals.end_ns)
		return false;

	struct gputop_frame *frame = gputop_assembler_add(assembler, record);
	if (frame)
		frame->detail = take_early_detail(decoder, record->frame);
	return true;
}

static bool
read_calls(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_calls_record *record = bytes;
	struct gputop_frame *frame = frame_for_details(decoder, record->frame);

	for (uint32_t i = 0; frame && i < record->header.value; i++) {
		const struct gputop_call_entry *call = &record->calls[i];
		uint32_t name = name_of(decoder, call->name);

		if (name == GPUTOP_NONE || call->call_class >= GPUTOP_CALL_CLASS_COUNT ||
		    amount_or_unknown(call->total_ns) == GPUTOP_UNKNOWN ||
		    (frame->detail && frame->detail->call_count == MAX_FRAME_CALLS))
			return false;
		*gputop_frame_add_call(frame) = (struct gputop_frame_call){
			.name = name,
			.call_class = call->call_class,
			.count = call->count,
			.total_ns = call->total_ns,
			.bytes = amount_or_unknown(call->bytes),
			.longest_begin_ns = time_or_unknown(call->longest_begin_ns),
			.longest_ns = amount_or_unknown(call->longest_ns),
			.tid = call->tid,
		};
	}
	return true;
}

static bool
read_call_object(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_call_object_record *record = bytes;
	struct gputop_frame *frame = frame_for_details(decoder, record->frame);
	struct gputop_frame_call *longest = NULL;
	uint32_t name = name_of(decoder, record->header.value);
	const char *text;

	if (!split_texts(bytes, record->text, &text, 1))
		return false;
	for (uint32_t i = 0; frame && frame->detail && i < frame->detail->call_count; i++) {
		struct gputop_frame_call *call = &frame->detail->calls[i];

		if (call->name == name && (!longest || call->longest_ns > longest->longest_ns))
			longest = call;
	}
	if (longest)
		longest->object = gputop_context_add_object(decoder->assembler.context, text);
	return true;
}

/* Returns the context's pass for the next one in a frame, or GPUTOP_NONE if it has none. */
static uint32_t
place_pass(struct gputop_frame_decoder *decoder, const struct gputop_pass_entry *pass)
{
	struct gputop_context *context = decoder->assembler.context;

	/* Its parent was lost, or was past the limit. */
	if (pass->depth > decoder->depth)
		return GPUTOP_NONE;

	uint32_t parent = pass->depth ? decoder->enclosing[pass->depth - 1] : GPUTOP_NONE;
	uint32_t index = gputop_context_add_pass(context, parent, name_of(decoder, pass->name));
	decoder->depth = pass->depth;
	if (index == GPUTOP_NONE)
		gputop_session_notice(
			context->session, GPUTOP_TOPIC_PASSES,
			"A context has over %u different passes; the later ones are "
			"left out. Keep frame numbers and the like out of their names.",
			GPUTOP_MAX_PASSES);
	else
		decoder->enclosing[decoder->depth++] = index;
	return index;
}

static bool
read_passes(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_passes_record *record = bytes;
	struct gputop_frame *frame = frame_for_details(decoder, record->frame);

	if (record->frame != decoder->pass_frame)
		decoder->depth = 0;
	decoder->pass_frame = record->frame;

	for (uint32_t i = 0; frame && i < record->header.value; i++) {
		const struct gputop_pass_entry *pass = &record->passes[i];

		if (name_of(decoder, pass->name) == GPUTOP_NONE ||
		    pass->depth >= GPUTOP_MAX_PASS_DEPTH ||
		    (frame->detail && frame->detail->pass_count == GPUTOP_MAX_FRAME_PASSES))
			return false;

		uint32_t index = place_pass(decoder, pass);
		if (index != GPUTOP_NONE)
			*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){
				.pass = index,
				.cpu_begin_ns = time_or_unknown(pass->cpu_begin_ns),
				.cpu_ns = amount_or_unknown(pass->cpu_ns),
				.gpu_begin_ns = time_or_unknown(pass->gpu_begin_ns),
				.gpu_ns = amount_or_unknown(pass->gpu_ns),
				.queue = (uint8_t)pass->queue,
				.frame_weight = pass->frame_weight,
				.run_weight = pass->run_weight,
			};
	}
	return true;
}

static uint32_t
shader_of(const struct gputop_frame_decoder *decoder, uint32_t shader)
{
	return shader < decoder->shader_count ? decoder->shaders[shader] : GPUTOP_NONE;
}

static bool
read_shader(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_shader_record *record = bytes;
	struct gputop_context *context = decoder->assembler.context;
	const char *label;

	if (record->header.value >= GPUTOP_MAX_SHADERS ||
	    !split_texts(bytes, record->name, &label, 1))
		return false;
	while (decoder->shader_count <= record->header.value)
		*GPUTOP_APPEND(decoder->shaders, decoder->shader_count) = GPUTOP_NONE;

	uint32_t index = gputop_context_add_shader(context, record->hash, label);
	decoder->shaders[record->header.value] = index;
	if (index != GPUTOP_NONE &&
	    amount_or_unknown(record->build_ns) > context->shaders[index].build_ns)
		context->shaders[index].build_ns = record->build_ns;
	return true;
}

static bool
read_shader_times(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_shader_times_record *record = bytes;
	struct gputop_frame *frame = frame_for_details(decoder, record->frame);

	for (uint32_t i = 0; frame && i < record->header.value; i++) {
		const struct gputop_shader_time_entry *times = &record->times[i];

		if (frame->detail && frame->detail->shader_count == GPUTOP_MAX_SHADERS)
			return false;
		if (shader_of(decoder, times->shader) == GPUTOP_NONE)
			continue;
		*gputop_frame_add_shader(frame) = (struct gputop_frame_shader){
			.shader = shader_of(decoder, times->shader),
			.pass = name_of(decoder, times->pass),
			.draws = times->draws,
			.gpu_ns = amount_or_unknown(times->gpu_ns),
		};
		frame->detail->shader_frames = record->frames;
		frame->detail->shaders_are_sampled |= record->is_sampled != 0;
	}
	return true;
}

static bool
read_draws(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_draws_record *record = bytes;
	struct gputop_frame *frame = frame_for_details(decoder, record->frame);

	for (uint32_t i = 0; frame && i < record->header.value; i++) {
		const struct gputop_draw_entry *draw = &record->draws[i];

		if (name_of(decoder, draw->call) == GPUTOP_NONE ||
		    (frame->detail && frame->detail->draw_count == GPUTOP_MAX_FRAME_DRAWS))
			return false;
		*gputop_frame_add_draw(frame) = (struct gputop_frame_draw){
			.call = name_of(decoder, draw->call),
			.target = name_of(decoder, draw->target),
			.shader = shader_of(decoder, draw->shader),
			.vertices = amount_or_unknown(draw->vertices),
			.gpu_ns = amount_or_unknown(draw->gpu_ns),
		};
	}
	return true;
}

static bool
read_spans(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_spans_record *record = bytes;
	struct gputop_frame *frame = frame_for_details(decoder, record->frame);

	for (uint32_t i = 0; frame && i < record->header.value; i++) {
		const struct gputop_span_entry *span = &record->spans[i];

		if (name_of(decoder, span->name) == GPUTOP_NONE ||
		    (frame->detail && frame->detail->span_count == GPUTOP_MAX_FRAME_PASSES))
			return false;
		*gputop_frame_add_span(frame) = (struct gputop_frame_span){
			.name = name_of(decoder, span->name),
			.queue = (uint8_t)span->queue,
			.begin_ns = time_or_unknown(span->begin_ns),
			.gpu_ns = amount_or_unknown(span->gpu_ns),
		};
	}
	return true;
}

static bool
read_counters(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_counters_record *record = bytes;
	const struct gputop_context *context = decoder->assembler.context;

	if (record->set >= context->set_count ||
	    record->header.value != context->sets[record->set].counter_count)
		return false;

	struct gputop_frame *frame = frame_for_details(decoder, record->frame);
	if (frame)
		gputop_frame_set_counters(frame, (int32_t)record->set, record->values,
					  record->header.value);
	return true;
}

static bool
read_gpu(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_gpu_record *record = bytes;
	struct gputop_frame *frame = find_unsettled(decoder, record->frame);

	if (frame) {
		frame->gpu_begin_ns = time_or_unknown(record->begin_ns);
		frame->gpu_ns = amount_or_unknown(record->gpu_ns);
	}
	gputop_assembler_settle_gpu(&decoder->assembler, record->frame);
	gputop_shared_work_settle_gpu(decoder->assembler.context, record->frame);
	return true;
}

static bool
read_message(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_message_record *record = bytes;
	const char *text;

	if (record->frame >= MAX_FRAME || !is_time(record->time_ns) ||
	    !split_texts(bytes, record->text, &text, 1))
		return false;
	if ((int64_t)record->frame > decoder->assembler.window.last_frame ||
	    !gputop_range_holds(decoder->assembler.window.range, record->time_ns))
		return true;

	/* Frames are numbered for each drawable: take it that the last one is still in use. */
	const struct gputop_assembler *assembler = &decoder->assembler;
	int64_t number =
		(int64_t)record->frame - (int64_t)assembler->last_frame + assembler->last_number;
	struct gputop_message message = {
		.text = (char *)text,
		.gl_type = record->gl_type,
		.gl_severity = record->header.value,
		.count = 1,
		.first_frame = number,
		.last_frame = number,
		.first_ns = record->time_ns,
		.last_ns = record->time_ns,
	};
	gputop_context_add_message(decoder->assembler.context, &message);
	return true;
}

static bool
read_mark(struct gputop_frame_decoder *decoder, const void *bytes)
{
	const struct gputop_mark_record *record = bytes;
	const char *text;

	if (!is_time(record->time_ns) || !split_texts(bytes, record->text, &text, 1))
		return false;
	if (gputop_range_holds(decoder->assembler.window.range, record->time_ns))
		gputop_marks_add(decoder->assembler.context->session->marks, GPUTOP_MARK_PROGRAM,
				 record->time_ns, text, strlen(text));
	return true;
}

static const struct {
	bool (*read)(struct gputop_frame_decoder *decoder, const void *record);
	size_t size;
	size_t entry_size; /* for a list, whose length is the header's value */
} readers[] = {
	[GPUTOP_RECORD_INFO] = { read_text, sizeof(struct gputop_text_record) },
	[GPUTOP_RECORD_NAME] = { read_text, sizeof(struct gputop_text_record) },
	[GPUTOP_RECORD_NOTICE] = { read_text, sizeof(struct gputop_text_record) },
	[GPUTOP_RECORD_COUNTER_SET] = { read_text, sizeof(struct gputop_text_record) },
	[GPUTOP_RECORD_COUNTER] = { read_counter, sizeof(struct gputop_counter_record) },
	[GPUTOP_RECORD_CALLS] = { read_calls, sizeof(struct gputop_calls_record),
				  sizeof(struct gputop_call_entry) },
	[GPUTOP_RECORD_FRAME] = { read_frame, sizeof(struct gputop_frame_record) },
	[GPUTOP_RECORD_PASSES] = { read_passes, sizeof(struct gputop_passes_record),
				   sizeof(struct gputop_pass_entry) },
	[GPUTOP_RECORD_COUNTERS] = { read_counters, sizeof(struct gputop_counters_record),
				     sizeof(double) },
	[GPUTOP_RECORD_GPU] = { read_gpu, sizeof(struct gputop_gpu_record) },
	[GPUTOP_RECORD_MESSAGE] = { read_message, sizeof(struct gputop_message_record) },
	[GPUTOP_RECORD_CALL_OBJECT] = { read_call_object,
					sizeof(struct gputop_call_object_record) },
	[GPUTOP_RECORD_SHADER_TIMES] = { read_shader_times,
					 sizeof(struct gputop_shader_times_record),
					 sizeof(struct gputop_shader_time_entry) },
	[GPUTOP_RECORD_DRAWS] = { read_draws, sizeof(struct gputop_draws_record),
				  sizeof(struct gputop_draw_entry) },
	[GPUTOP_RECORD_SPANS] = { read_spans, sizeof(struct gputop_spans_record),
				  sizeof(struct gputop_span_entry) },
	[GPUTOP_RECORD_MARK] = { read_mark, sizeof(struct gputop_mark_record) },
	[GPUTOP_RECORD_SHADER] = { read_shader, sizeof(struct gputop_shader_record) },
};

void
gputop_frame_decoder_read(const struct gputop_record *record, void *decoder)
{
	uint16_t type = record->type;

	if (type >= GPUTOP_COUNT(readers) || !readers[type].read ||
	    record->size <
		    readers[type].size + (uint64_t)record->value * readers[type].entry_size ||
	    !readers[type].read(decoder, record))
		((struct gputop_frame_decoder *)decoder)->rejected_records++;
}

void
gputop_frame_decoder_finish(struct gputop_frame_decoder *decoder)
{
	struct gputop_context *context = decoder->assembler.context;

	if (decoder->rejected_records)
		gputop_session_notice(
			context->session, GPUTOP_TOPIC_RUN,
			"Process %d sent records that make no sense; they are left out. "
			"It may have overwritten the probe's memory.",
			context->pid);
	gputop_assembler_finish(&decoder->assembler);
	gputop_frame_release(&decoder->early);
	gputop_shared_work_settle_gpu(context, UINT64_MAX);
	free(decoder->names);
	free(decoder->shaders);
	context->ended = true;
	context->changed = true;
}

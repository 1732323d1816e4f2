#include "model/frames/context.h"

#include "model/session.h"
#include "model/text.h"
#include "protocol/channel.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const gputop_info_keys[GPUTOP_INFO_COUNT] = {
	[GPUTOP_INFO_COMMAND] = "command",
	[GPUTOP_INFO_API] = "api",
	[GPUTOP_INFO_RENDERER] = "renderer",
	[GPUTOP_INFO_VENDOR] = "vendor",
	[GPUTOP_INFO_VERSION] = "version",
	[GPUTOP_INFO_PCI_ID] = "pci_id",
	[GPUTOP_INFO_DEVICE_NODE] = "device_node",
	[GPUTOP_INFO_DEVICE_UUID] = "device_uuid",
	[GPUTOP_INFO_REFRESH_MILLIHERTZ] = "refresh_millihertz",
	[GPUTOP_INFO_BOUNDARY] = "boundary",
	[GPUTOP_INFO_AUTO_COUNTER_SET] = "auto_counter_set",
	[GPUTOP_INFO_DETAIL] = "detail",
	[GPUTOP_INFO_PRESENT_MODE] = "present_mode",
	[GPUTOP_INFO_GPU_TIME_DOUBT] = "gpu_time_doubt",
};

static struct gputop_stream *
add_stream(struct gputop_context *context)
{
	struct gputop_stream *stream = gputop_alloc(1, sizeof(*stream));

	stream->id = ++context->session->last_stream_id;
	stream->context = context;
	stream->frames = GPUTOP_SERIES_OF(struct gputop_frame);
	stream->first_number = 1;
	stream->loading_ns = GPUTOP_UNKNOWN;
	*GPUTOP_APPEND(context->streams, context->stream_count) = stream;
	return stream;
}

struct gputop_context *
gputop_context_new(struct gputop_session *session)
{
	struct gputop_context *context = gputop_alloc(1, sizeof(*context));

	context->session = session;
	context->id = ++session->last_context_id;
	context->changed = true;
	context->controls =
		(struct gputop_controls){ GPUTOP_CONTROL_UNSET, GPUTOP_CONTROL_UNSET, 0 };
	context->work = GPUTOP_SERIES_OF(struct gputop_frame);
	add_stream(context);
	return context;
}

void
gputop_context_free(struct gputop_context *context)
{
	for (size_t i = 0; i < context->stream_count; i++) {
		gputop_series_free(&context->streams[i]->frames, gputop_frame_release);
		free(context->streams[i]);
	}
	for (uint32_t i = 0; i < context->counter_count; i++)
		gputop_counter_free(&context->counters[i]);
	for (uint32_t i = 0; i < context->set_count; i++) {
		free(context->sets[i].name);
		free(context->sets[i].source);
		free(context->sets[i].counters);
	}
	for (uint32_t i = 0; i < context->message_count; i++)
		free(context->messages[i].text);
	for (uint32_t i = 0; i < context->shader_count; i++)
		free(context->shaders[i].name);
	gputop_series_free(&context->work, gputop_frame_release);
	free(context->shaders);
	gputop_index_free(&context->shader_index);
	free(context->streams);
	free(context->counters);
	free(context->sets);
	free(context->passes);
	free(context->messages);
	gputop_properties_free(&context->info);
	gputop_index_free(&context->names);
	gputop_index_free(&context->counter_index);
	gputop_index_free(&context->pass_index);
	gputop_index_free(&context->message_index);
	free(context);
}

void
gputop_context_set_info(struct gputop_context *context, enum gputop_info key, const char *value)
{
	gputop_properties_set(&context->info, gputop_info_keys[key], value);
	context->changed = true;
}

const char *
gputop_context_info(const struct gputop_context *context, enum gputop_info key,
		    const char *fallback)
{
	return gputop_properties_get(&context->info, gputop_info_keys[key], fallback);
}

bool
gputop_context_ends_in_wait(const struct gputop_context *context)
{
	const char *boundary = gputop_context_info(context, GPUTOP_INFO_BOUNDARY, "");

	return !strcmp(boundary, "finish") || !strcmp(boundary, "readpixels");
}

bool
gputop_context_lists_its_end(const struct gputop_context *context)
{
	return gputop_context_ends_in_wait(context) &&
	       strcmp(gputop_context_info(context, GPUTOP_INFO_API, ""), "vulkan") != 0;
}

bool
gputop_context_is_software(const struct gputop_context *context)
{
	static const char *const marks[] = { "llvmpipe", "softpipe", "swrast", "SwiftShader",
					     "Software Rasterizer" };
	const char *renderer = gputop_context_info(context, GPUTOP_INFO_RENDERER, "");

	for (size_t i = 0; i < GPUTOP_COUNT(marks); i++) {
		if (strcasestr(renderer, marks[i]))
			return true;
	}
	return false;
}

const char *
gputop_context_gpu_time_doubt(const struct gputop_context *context)
{
	return gputop_context_is_software(context)
		       ? "a software renderer's timers cover only part of its work"
		       : gputop_context_info(context, GPUTOP_INFO_GPU_TIME_DOUBT, NULL);
}

uint32_t
gputop_context_add_name(struct gputop_context *context, const char *name)
{
	char *text = gputop_text_clean(name, SIZE_MAX);
	uint32_t count = context->names.count;
	uint32_t number = gputop_index_find(&context->names, text, strlen(text));

	if (number == GPUTOP_NONE) {
		const char *kept = count < GPUTOP_MAX_CONTEXT_NAMES - 1 ? text : "(other)";

		number = gputop_index_add(&context->names, kept, strlen(kept));
	}
	free(text);
	context->changed |= number == count;
	return number;
}

uint32_t
gputop_context_add_object(struct gputop_context *context, const char *description)
{
	/* The other half is for passes and functions. */
	if (context->names.count < GPUTOP_MAX_CONTEXT_NAMES / 2)
		return gputop_context_add_name(context, description) + 1;
	gputop_session_notice(
		context->session, GPUTOP_TOPIC_RUN,
		"Slow calls worked on over %u different objects; later ones are not named.",
		GPUTOP_MAX_CONTEXT_NAMES / 2);
	return 0;
}

const char *
gputop_context_name(const struct gputop_context *context, uint32_t name)
{
	return name < context->names.count ? gputop_index_key(&context->names, name) : "?";
}

uint32_t
gputop_context_add_pass(struct gputop_context *context, uint32_t parent, uint32_t name)
{
	const uint32_t key[] = { parent, name };
	uint32_t pass = gputop_index_find(&context->pass_index, key, sizeof(key));

	if (pass != GPUTOP_NONE)
		return pass;
	if (parent != GPUTOP_NONE && parent >= context->pass_count)
		return GPUTOP_NONE;

	uint32_t depth = parent == GPUTOP_NONE ? 0 : context->passes[parent].depth + 1;
	if (context->pass_count == GPUTOP_MAX_PASSES || depth >= GPUTOP_MAX_PASS_DEPTH)
		return GPUTOP_NONE;
	*GPUTOP_APPEND(context->passes, context->pass_count) =
		(struct gputop_pass){ name, parent, depth };
	context->changed = true;
	return gputop_index_add(&context->pass_index, key, sizeof(key));
}

char *
gputop_context_pass_path(const struct gputop_context *context, uint32_t pass)
{
	char *path = gputop_strdup(gputop_context_name(context, context->passes[pass].name));

	while ((pass = context->passes[pass].parent) != GPUTOP_NONE) {
		char *inner = path;

		path = gputop_format(
			"%s/%s", gputop_context_name(context, context->passes[pass].name), inner);
		free(inner);
	}
	return path;
}

uint32_t
gputop_context_add_shader(struct gputop_context *context, uint64_t hash, const char *label)
{
	uint32_t index = gputop_index_find(&context->shader_index, &hash, sizeof(hash));

	if (index == GPUTOP_NONE) {
		if (context->shader_count == GPUTOP_MAX_SHADERS)
			return GPUTOP_NONE;
		index = gputop_index_add(&context->shader_index, &hash, sizeof(hash));
		*GPUTOP_APPEND(context->shaders, context->shader_count) = (struct gputop_shader){
			.hash = hash,
			.name = gputop_format("%08" PRIx64, hash >> 32),
			.build_ns = GPUTOP_UNKNOWN,
		};
	}
	if (label && *label) {
		free(context->shaders[index].name);
		context->shaders[index].name = gputop_text_clean(label, GPUTOP_MAX_NAME_BYTES);
	}
	context->changed = context->shaders[index].changed = true;
	return index;
}

uint32_t
gputop_context_add_set(struct gputop_context *context, const char *name, const char *source)
{
	struct gputop_counter_set *set = GPUTOP_APPEND(context->sets, context->set_count);

	set->name = gputop_text_clean(name, SIZE_MAX);
	set->source = gputop_text_clean(source, SIZE_MAX);
	context->changed = true;
	return context->set_count - 1;
}

void
gputop_context_add_counter(struct gputop_context *context, uint32_t set,
			   struct gputop_counter counter)
{
	struct gputop_counter_set *owner = &context->sets[set];
	uint32_t index =
		gputop_index_add(&context->counter_index, counter.name, strlen(counter.name));

	if (index == context->counter_count)
		*GPUTOP_APPEND(context->counters, context->counter_count) = counter;
	else
		gputop_counter_free(&counter);
	*GPUTOP_APPEND(owner->counters, owner->counter_count) = index;
	context->changed = true;
}

double
gputop_context_counter_value(const struct gputop_context *context, const struct gputop_frame *frame,
			     uint32_t counter)
{
	const struct gputop_frame_detail *detail = frame->detail;

	for (uint32_t i = 0; detail && i < detail->counter_count; i++) {
		if (context->sets[detail->counter_set].counters[i] == counter)
			return detail->counters[i];
	}
	return NAN;
}

void
gputop_context_add_message(struct gputop_context *context, const struct gputop_message *message)
{
	const char *text = message->text;
	uint32_t index = gputop_index_find(&context->message_index, text, strlen(text));

	if (index == GPUTOP_NONE && context->message_count >= GPUTOP_MAX_MESSAGES - 1)
		text = "(further different messages, past the limit)";
	index = gputop_index_add(&context->message_index, text, strlen(text));
	context->changed = true;

	if (index == context->message_count) {
		*GPUTOP_APPEND(context->messages, context->message_count) = *message;
		context->messages[index].text = gputop_text_clean(text, SIZE_MAX);
		return;
	}
	context->messages[index].count =
		gputop_add_known(context->messages[index].count, message->count);
	context->messages[index].last_frame = message->last_frame;
	context->messages[index].last_ns = message->last_ns;
}

struct gputop_stream *
gputop_context_stream(struct gputop_context *context, uint64_t drawable)
{
	for (size_t i = 0; i < context->stream_count; i++) {
		if (context->streams[i]->drawable == drawable && context->has_drawable)
			return context->streams[i];
	}
	if (context->stream_count == GPUTOP_MAX_STREAMS)
		return NULL;

	struct gputop_stream *stream =
		context->has_drawable ? add_stream(context) : *context->streams;
	stream->drawable = drawable;
	context->has_drawable = true;
	context->changed = true;
	return stream;
}

struct gputop_frame *
gputop_stream_add_frame(struct gputop_stream *stream, int64_t number, int64_t end_ns)
{
	if (number < 1 || end_ns == GPUTOP_UNKNOWN)
		return NULL;
	if (stream->frames.count) {
		const struct gputop_frame *last =
			gputop_stream_frame(stream, stream->frames.count - 1);

		if (number <= last->number || end_ns < last->end_ns)
			return NULL;
	}

	struct gputop_frame *frame = gputop_series_append(&stream->frames);
	gputop_frame_clear(frame);
	frame->number = number;
	frame->end_ns = end_ns;
	return frame;
}

size_t
gputop_stream_search(const struct gputop_stream *stream, int64_t time_ns)
{
	return gputop_series_search(&stream->frames, offsetof(struct gputop_frame, end_ns),
				    time_ns);
}

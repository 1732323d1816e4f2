#include "model/memory/decoder.h"

#include "util/clock.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* A frame can end while the board is read. */
#define MAX_READINGS 8

#define READ(field) atomic_load_explicit(&(field), memory_order_acquire)

/* Finds `count` texts, one after another, from `text` to the record's end. */
static bool
split_texts(const struct gputop_record *record, const char *text, const char **texts, size_t count)
{
	const char *end = (const char *)record + record->size;

	for (size_t i = 0; i < count; i++) {
		const char *nul = text < end ? memchr(text, '\0', (size_t)(end - text)) : NULL;

		if (!nul)
			return false;
		texts[i] = text;
		text = nul + 1;
	}
	return true;
}

static void
read_group(struct gputop_memory_decoder *decoder, const struct gputop_object_group_record *record)
{
	const char *texts[3];

	if (record->header.value == decoder->process->groups.count &&
	    split_texts(&record->header, record->text, texts, 3))
		gputop_memory_add_group(decoder->process, record->kind, record->is_placed, texts);
}

static void
add_source(struct gputop_memory_decoder *decoder, const char *stage, const char *text)
{
	struct gputop_memory *memory = decoder->memory;

	if (!decoder->source.is_repeat &&
	    !gputop_shader_sources_add(&memory->sources, decoder->source.hash, stage, text))
		gputop_session_notice(memory->session, GPUTOP_TOPIC_RUN,
				      "Some shader source is not kept: the limit is %u MiB.",
				      GPUTOP_MAX_SOURCES_BYTES >> 20);
}

static void
end_stage(struct gputop_memory_decoder *decoder)
{
	if (decoder->source.text)
		add_source(decoder, decoder->source.stage, decoder->source.text);
	free(decoder->source.stage);
	free(decoder->source.text);
	decoder->source.stage = decoder->source.text = NULL;
	decoder->source.length = 0;
}

static void
add_part(struct gputop_memory_decoder *decoder, uint64_t hash)
{
	const struct gputop_shader_sources *sources = &decoder->memory->sources;
	size_t count;
	const struct gputop_shader_source *part = gputop_shader_sources_find(sources, hash, &count);
	size_t first = count ? (size_t)(part - sources->items) : 0;

	for (size_t i = first; i < first + count; i++)
		add_source(decoder, sources->items[i].stage, sources->items[i].text);
}

static void
read_source(struct gputop_memory_decoder *decoder, const struct gputop_object_source_record *record)
{
	const char *texts[2];
	size_t known;

	if (!split_texts(&record->header, record->text, texts, 2))
		return;
	if (record->header.value == 0 || record->hash != decoder->source.hash)
		end_stage(decoder);
	if (record->hash != decoder->source.hash) {
		gputop_shader_sources_find(&decoder->memory->sources, record->hash, &known);
		decoder->source.hash = record->hash;
		decoder->source.is_repeat = known > 0;
	}
	if (record->part) {
		add_part(decoder, record->part);
		return;
	}

	size_t length = strlen(texts[1]);
	if (!decoder->source.stage)
		decoder->source.stage = gputop_strdup(texts[0]);
	decoder->source.text =
		gputop_realloc(decoder->source.text, decoder->source.length + length + 1, 1);
	memcpy(decoder->source.text + decoder->source.length, texts[1], length + 1);
	decoder->source.length += length;
	if (length < GPUTOP_SOURCE_PIECE_BYTES)
		end_stage(decoder);
}

static void
read_stack(struct gputop_memory_decoder *decoder, const struct gputop_object_stack_record *record)
{
	size_t slot = decoder->origins_ever % GPUTOP_MAX_ORIGINS;

	if (!decoder->unwind || record->group >= decoder->process->groups.count)
		return;

	struct gputop_object_origin origin = {
		decoder->last.time_ns, record->group,
		decoder->unwind(decoder, record, record->header.size - sizeof(*record)),
		GPUTOP_UNKNOWN
	};
	if (origin.stack != GPUTOP_NONE &&
	    gputop_memory_set_origin(decoder->process, slot, origin)) {
		decoder->numbers[slot] = (uint16_t)record->header.value;
		decoder->origins_ever++;
	}
}

static void
read_fate(struct gputop_memory_decoder *decoder, const struct gputop_object_fate_record *record)
{
	for (size_t slot = 0; slot < decoder->process->origin_count; slot++) {
		struct gputop_object_origin origin = decoder->process->origins[slot];

		if (decoder->numbers[slot] != record->header.value ||
		    origin.freed_after != GPUTOP_UNKNOWN)
			continue;
		origin.group = record->group;
		if (record->is_freed)
			origin.freed_after = (int64_t)(record->frames % GPUTOP_MAX_FIGURE);
		gputop_memory_set_origin(decoder->process, slot, origin);
	}
}

static void
note_if_changed(const struct gputop_memory_decoder *decoder, struct gputop_census *census,
		struct gputop_group_figures figures)
{
	struct gputop_group_figures last = gputop_census_figures(&decoder->last, figures.group);

	if (memcmp(&figures, &last, sizeof(figures)) != 0)
		census->figures[census->count++] = figures;
}

static void
add_census(struct gputop_memory_decoder *decoder, struct gputop_census *census)
{
	if (census->time_ns < decoder->last.time_ns)
		census->time_ns = decoder->last.time_ns;
	if (decoder->frame_limit && census->frames > decoder->frame_limit &&
	    decoder->last_frame_end)
		return;
	if (!gputop_memory_add_census(decoder->process, census))
		return;
	gputop_census_apply(&decoder->last, census);
	if (census->at_frame_end)
		decoder->last_frame_end = census->frames;
}

static void
read_census(struct gputop_memory_decoder *decoder, const struct gputop_object_census_record *record)
{
	size_t count = (record->header.size - sizeof(*record)) / sizeof(*record->figures);
	struct gputop_census census = { record->time_ns, record->frames, true, record->peak_bytes };

	if (record->frames <= decoder->last_frame_end || record->time_ns > gputop_now_ns())
		return;
	census.figures = gputop_alloc(count, sizeof(*census.figures));
	for (size_t i = 0; i < count; i++)
		note_if_changed(decoder, &census, record->figures[i]);
	add_census(decoder, &census);
	free(census.figures);
}

void
gputop_memory_decoder_read(const struct gputop_record *record, void *decoder)
{
	const void *whole = record;

#define IS(name, tag)                                                                              \
	(record->type == GPUTOP_OBJECT_RECORD_##name && record->size >= sizeof(struct tag))
	if (IS(GROUP, gputop_object_group_record))
		read_group(decoder, whole);
	else if (IS(SOURCE, gputop_object_source_record))
		read_source(decoder, whole);
	else if (IS(STACK, gputop_object_stack_record))
		read_stack(decoder, whole);
	else if (IS(FATE, gputop_object_fate_record))
		read_fate(decoder, whole);
	else if (IS(CENSUS, gputop_object_census_record))
		read_census(decoder, whole);
#undef IS
}

/* An object that seems to live on may have been freed since, and would be blamed for a leak. */
void
gputop_memory_decoder_lost(struct gputop_memory_decoder *decoder)
{
	for (size_t slot = 0; slot < decoder->process->origin_count; slot++) {
		struct gputop_object_origin origin = decoder->process->origins[slot];

		if (origin.freed_after != GPUTOP_UNKNOWN)
			continue;
		origin.group = GPUTOP_NONE;
		gputop_memory_set_origin(decoder->process, slot, origin);
	}
}

static struct gputop_group_figures
read_figures(const struct gputop_object_figures *figures, uint32_t group)
{
	return (struct gputop_group_figures){ group, READ(figures->count), READ(figures->freed),
					      READ(figures->freeing_frames), READ(figures->bytes) };
}

/* Lists the groups that differ from the last census. Returns false if a frame ended meanwhile. */
static bool
read_board(const struct gputop_memory_decoder *decoder, const struct gputop_object_board *board,
	   int64_t frame_end_ns, struct gputop_census *census)
{
	uint64_t frames = READ(board->frames);
	int64_t changed_ns = READ(board->changed_ns);
	/* The board learns of a frame's end with the next change, which may never come. */
	bool is_behind = changed_ns > 0 && frame_end_ns > changed_ns;

	census->frames = (int64_t)(frames + is_behind);
	census->at_frame_end = census->frames > decoder->last_frame_end;
	if (census->frames < decoder->last.frames)
		census->frames = decoder->last.frames;
	census->peak_bytes = READ(board->peak_bytes);
	census->count = 0;
	for (uint32_t group = 0; group < decoder->process->groups.count; group++) {
		const struct gputop_object_tally *tally = &board->tallies[group];
		struct gputop_group_figures figures = read_figures(&tally->now, group);

		if (census->at_frame_end && !is_behind && READ(tally->changed_after) == frames)
			figures = read_figures(&tally->before, group);
		note_if_changed(decoder, census, figures);
	}
	return READ(board->frames) == frames &&
	       (!is_behind || READ(board->changed_ns) == changed_ns);
}

static void
read_untracked(struct gputop_memory_decoder *decoder, const struct gputop_object_board *board)
{
	uint64_t untracked = READ(board->untracked);

	if (untracked <= (uint64_t)decoder->process->untracked ||
	    untracked > (uint64_t)GPUTOP_MAX_FIGURE)
		return;
	decoder->process->untracked = (int64_t)untracked;
	decoder->process->changed = true;
	gputop_session_notice(
		decoder->memory->session, GPUTOP_TOPIC_RUN,
		"Process %d has over %u GPU objects at once; further ones are left out "
		"of its GPU memory.",
		decoder->process->pid, GPUTOP_MAX_OBJECTS);
}

bool
gputop_memory_decoder_count(struct gputop_memory_decoder *decoder,
			    const struct gputop_object_board *board, const struct gputop_ring *ring,
			    int64_t now_ns, int64_t frame_end_ns)
{
	struct gputop_census census = { now_ns };
	bool is_whole = false;

	census.figures = gputop_alloc(decoder->process->groups.count, sizeof(*census.figures));
	for (int i = 0; i < MAX_READINGS && !is_whole; i++)
		is_whole = read_board(decoder, board, frame_end_ns, &census);

	bool is_in_turn = !ring || gputop_ring_head(ring) <= ring->position;
	if (is_whole && is_in_turn &&
	    (census.at_frame_end || census.count || census.peak_bytes != decoder->last.peak_bytes))
		add_census(decoder, &census);
	free(census.figures);
	read_untracked(decoder, board);
	return is_in_turn;
}

void
gputop_memory_decoder_extend(struct gputop_memory_decoder *decoder,
			     const struct gputop_object_board *board, int64_t frame_end_ns,
			     int64_t frames)
{
	struct gputop_census census = { frame_end_ns, decoder->last.frames, true,
					decoder->last.peak_bytes };

	if (READ(board->changed_ns) >= frame_end_ns ||
	    READ(board->frames) > (uint64_t)decoder->last_frame_end)
		return;
	while (census.frames < frames && frames <= GPUTOP_MAX_FIGURE) {
		census.frames += census.frames / 8 + 1;
		if (census.frames > frames)
			census.frames = frames;
		add_census(decoder, &census);
	}
}

void
gputop_memory_decoder_finish(struct gputop_memory_decoder *decoder)
{
	end_stage(decoder);
	free(decoder->last.figures);
}

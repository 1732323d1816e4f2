#include "capture/cpu/waits.h"

#include "model/cpu/cpu.h"

/* Past the limit there is one more place for each kind. */
#define MAX_PLACES (GPUTOP_MAX_WAIT_PLACES + GPUTOP_WAIT_KIND_COUNT)

struct place_row {
	uint32_t id;
	struct gputop_wait_place place;
};

static const struct gputop_stored_column place_columns[] = {
	GPUTOP_COLUMN("id", struct place_row, id, GPUTOP_AS_BELOW(MAX_PLACES)),
	GPUTOP_COLUMN("kind", struct place_row, place.kind,
		      GPUTOP_AS_BELOW(GPUTOP_WAIT_KIND_COUNT)),
	GPUTOP_COLUMN("call", struct place_row, place.call, .optional = true),
	GPUTOP_COLUMN("target", struct place_row, place.target, .optional = true),
	GPUTOP_COLUMN("stack", struct place_row, place.stack, .optional = true),
};

static const struct gputop_stored_column look_columns[] = {
	GPUTOP_COLUMN("time_ns", struct gputop_look, time_ns, GPUTOP_AS_TIME),
	GPUTOP_COLUMN("pid", struct gputop_look, pid),
	GPUTOP_COLUMN("tid", struct gputop_look, tid),
	GPUTOP_COLUMN("weight_ns", struct gputop_look, weight_ns),
	GPUTOP_COLUMN("place", struct gputop_look, place),
};

static bool
load_place(struct gputop_loading *loading, const void *data)
{
	const struct place_row *row = data;
	struct gputop_wait_place place = { row->place.call, row->place.target,
					   .stack = row->place.stack, .kind = row->place.kind };

	return gputop_waits_add_place(loading->session->cpu, place) == row->id;
}

static bool
load_look(struct gputop_loading *loading, const void *row)
{
	return gputop_waits_add_look(loading->session->cpu, row);
}

const struct gputop_stored_table gputop_wait_places_table = {
	GPUTOP_TABLE("wait_places", struct place_row, place_columns),
	.since = 2,
	.key_columns = 1,
	.max_rows = MAX_PLACES,
	.load = load_place,
};

const struct gputop_stored_table gputop_wait_looks_table = {
	GPUTOP_TABLE("wait_looks", struct gputop_look, look_columns),
	.since = 2,
	.timed = true,
	.load = load_look,
};

void
gputop_cpu_write_waits(struct gputop_writing *writing)
{
	const struct gputop_cpu *cpu = writing->session->cpu;
	const struct gputop_series *places = &cpu->waits.places, *looks = &cpu->waits.looks;

	for (uint32_t i = (uint32_t)gputop_writing_first(writing, places); i < places->count; i++)
		gputop_batch_add(writing->batch, &gputop_wait_places_table,
				 &(struct place_row){ i, *gputop_waits_place(cpu, i) });
	for (size_t i = gputop_writing_first(writing, looks); i < looks->count; i++)
		gputop_batch_add(writing->batch, &gputop_wait_looks_table,
				 gputop_series_at(looks, i));
}

#include "model/cpu/waits.h"

#include "model/cpu/boundary.h"
#include "util/memory.h"

#include <stdlib.h>
#include <sys/param.h>

#define MAX_TALLIES (1U << 18)

const char *const gputop_wait_kind_names[GPUTOP_WAIT_KIND_COUNT] = {
	"running", "starved", "sleep", "io", "lock", "events", "driver", "display", "other",
};

struct gputop_wait_tally {
	struct tally_key {
		int32_t pid, tid;
		uint32_t place;
	} key;
	int64_t looks;
	int64_t time_ns;
};

void
gputop_waits_init(struct gputop_waits *waits)
{
	*waits = (struct gputop_waits){
		.places = GPUTOP_SERIES_OF(struct gputop_wait_place),
		.looks = GPUTOP_SERIES_OF(struct gputop_look),
		.complete_ns = INT64_MAX,
	};
}

void
gputop_waits_free(struct gputop_waits *waits)
{
	gputop_series_free(&waits->places, NULL);
	gputop_series_free(&waits->looks, NULL);
	gputop_index_free(&waits->place_index);
	gputop_index_free(&waits->tally_index);
	free(waits->tallies);
}

uint32_t
gputop_waits_add_place(struct gputop_cpu *cpu, struct gputop_wait_place place)
{
	const char **texts[] = { &place.call, &place.target, &place.api_function, &place.caller };
	struct gputop_waits *waits = &cpu->waits;

	if ((unsigned)place.kind >= GPUTOP_WAIT_KIND_COUNT ||
	    (place.stack != GPUTOP_NONE && place.stack >= cpu->stacks.count))
		return GPUTOP_NONE;

	if (place.stack != GPUTOP_NONE) {
		struct gputop_cpu_boundary boundary = gputop_cpu_boundary(cpu, place.stack);

		place.api_function = boundary.api_function;
		place.caller =
			boundary.caller == GPUTOP_NONE
				? NULL
				: gputop_cpu_function(cpu, gputop_cpu_leaf(cpu, boundary.caller))
					  ->name;
	}

	bool is_full = waits->places.count >= GPUTOP_MAX_WAIT_PLACES;
	for (size_t i = 0; i < GPUTOP_COUNT(texts); i++)
		*texts[i] = *texts[i] && !is_full ? gputop_cpu_intern(cpu, *texts[i]) : NULL;
	if (is_full)
		place.stack = GPUTOP_NONE;

	uint32_t number = gputop_index_add(&waits->place_index, &place, sizeof(place));
	if (number == waits->places.count)
		*(struct gputop_wait_place *)gputop_series_append(&waits->places) = place;
	return number;
}

const struct gputop_wait_place *
gputop_waits_place(const struct gputop_cpu *cpu, uint32_t place)
{
	return place < cpu->waits.places.count ? gputop_series_at(&cpu->waits.places, place) : NULL;
}

bool
gputop_waits_add_look(struct gputop_cpu *cpu, const struct gputop_look *look)
{
	struct gputop_series *looks = &cpu->waits.looks;
	const struct gputop_look *last =
		looks->count ? gputop_series_at(looks, looks->count - 1) : NULL;

	if (look->time_ns < (last ? last->time_ns : 0) || !look->weight_ns ||
	    look->place >= cpu->waits.places.count)
		return false;
	*(struct gputop_look *)gputop_series_append(looks) = *look;
	return true;
}

/* A look stands for no time before the range. */
static void
add_to_tallies(struct gputop_index *index, struct gputop_wait_tally **tallies,
	       const struct gputop_look *look, struct gputop_range range)
{
	struct tally_key key = { look->pid, look->tid, look->place };
	size_t count = index->count;
	uint32_t number = count < MAX_TALLIES ? gputop_index_add(index, &key, sizeof(key))
					      : gputop_index_find(index, &key, sizeof(key));

	if (number == GPUTOP_NONE)
		return;

	struct gputop_wait_tally *sum =
		*tallies && number < count ? &(*tallies)[number] : GPUTOP_APPEND(*tallies, count);
	sum->key = key;
	sum->looks++;
	sum->time_ns +=
		MAX(1, look->time_ns - MAX(look->time_ns - look->weight_ns, range.begin_ns));
}

void
gputop_waits_commit(struct gputop_waits *waits, struct gputop_range counted, size_t keep)
{
	const struct gputop_look *look;

	GPUTOP_SERIES_EACH_FRESH(look, &waits->looks) {
		if (gputop_range_holds(counted, look->time_ns))
			add_to_tallies(&waits->tally_index, &waits->tallies, look, counted);
	}
	waits->places.fresh = waits->places.count;
	waits->looks.fresh = waits->looks.count;
	gputop_series_trim(&waits->looks, keep, NULL);
}

/* Returns one thread's tallies, to be freed. */
static struct gputop_wait_tally *
tally(const struct gputop_waits *waits, int32_t pid, int32_t tid, const struct gputop_range *range,
      size_t *count)
{
	struct gputop_wait_tally *tallies = NULL;
	struct gputop_index index = { 0 };

	*count = 0;
	if (!range) {
		for (size_t i = 0; i < waits->tally_index.count; i++) {
			if (waits->tallies[i].key.pid == pid && waits->tallies[i].key.tid == tid)
				*GPUTOP_APPEND(tallies, *count) = waits->tallies[i];
		}
		return tallies;
	}
	for (size_t i = gputop_series_search(&waits->looks, 0, range->begin_ns);
	     i < waits->looks.count; i++) {
		const struct gputop_look *look = gputop_series_at(&waits->looks, i);

		if (look->time_ns >= range->end_ns)
			break;
		if (look->pid == pid && look->tid == tid)
			add_to_tallies(&index, &tallies, look, *range);
	}
	*count = index.count;
	gputop_index_free(&index);
	return tallies;
}

struct gputop_wait_summary
gputop_waits_summarize(const struct gputop_cpu *cpu, int32_t pid, int32_t tid,
		       const struct gputop_range *range)
{
	struct gputop_wait_summary summary = { .blocked_place = GPUTOP_NONE };
	int64_t most_ns[GPUTOP_WAIT_KIND_COUNT] = { 0 };
	double total_ns = 0, most_share = 0;
	size_t count;
	struct gputop_wait_tally *tallies = tally(&cpu->waits, pid, tid, range, &count);

	for (size_t i = 0; i < count; i++) {
		enum gputop_wait_kind kind = gputop_waits_place(cpu, tallies[i].key.place)->kind;

		summary.look_count += tallies[i].looks;
		summary.looks[kind] += tallies[i].looks;
		summary.share[kind] += (double)tallies[i].time_ns;
		total_ns += (double)tallies[i].time_ns;
		if (tallies[i].time_ns > most_ns[kind]) {
			most_ns[kind] = tallies[i].time_ns;
			summary.places[kind] = tallies[i].key.place;
		}
	}
	free(tallies);

	for (int kind = 0; kind < GPUTOP_WAIT_KIND_COUNT; kind++) {
		if (!summary.looks[kind]) {
			summary.places[kind] = GPUTOP_NONE;
			continue;
		}
		summary.share[kind] /= total_ns;
		if (kind >= GPUTOP_WAIT_SLEEP && summary.share[kind] > most_share) {
			most_share = summary.share[kind];
			summary.blocked_place = summary.places[kind];
		}
	}
	return summary;
}

int64_t
gputop_waits_count(const struct gputop_cpu *cpu, int32_t pid, int32_t tid,
		   const struct gputop_range *range, uint32_t place)
{
	int64_t looks = 0;
	size_t count;
	struct gputop_wait_tally *tallies = tally(&cpu->waits, pid, tid, range, &count);

	for (size_t i = 0; i < count; i++)
		looks += tallies[i].key.place == place ? tallies[i].looks : 0;
	free(tallies);
	return looks;
}

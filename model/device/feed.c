#include "model/device/feed.h"

#include "model/device/merge.h"
#include "model/session.h"
#include "util/clock.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* An answer stands in for a late one for this long. */
#define HOLD_NS (1500 * GPUTOP_NS_PER_MS)
#define LATEST_TIME_NS (INT64_C(1) << 60)

struct feed_source {
	struct gputop_answer answer;
	void *records; /* what the answer points into; NULL before the first */
	bool fresh;
	int64_t answered_ns;
};

struct gputop_feed {
	struct gputop_devices *devices;
	struct feed_source sources[GPUTOP_MAX_DEVICE_SOURCES];
	int64_t round_ns; /* of the last round, or 0 */
	bool explained;   /* why there is no device */

	/* An unfinished answer. Its first `checked` bytes are whole records. */
	unsigned char *pending;
	size_t pending_size, checked;

	struct gputop_index facts; /* "DEVICE KEY" */
	uint32_t *fact_ranks;      /* of the source that each fact is from */

	const struct gputop_device *only;
	char *filtered_set;
	char *const *counters;
	size_t counter_count;
};

struct gputop_feed *
gputop_feed_new(struct gputop_devices *devices)
{
	struct gputop_feed *feed = gputop_alloc(1, sizeof(*feed));

	feed->devices = devices;
	return feed;
}

static void
forget(struct feed_source *source)
{
	free(source->answer.offers);
	free(source->records);
	*source = (struct feed_source){ 0 };
}

void
gputop_feed_free(struct gputop_feed *feed)
{
	if (!feed)
		return;
	for (size_t i = 0; i < GPUTOP_COUNT(feed->sources); i++)
		forget(&feed->sources[i]);
	gputop_index_free(&feed->facts);
	free(feed->fact_ranks);
	free(feed->filtered_set);
	free(feed->pending);
	free(feed);
}

void
gputop_feed_keep_only(struct gputop_feed *feed, struct gputop_device *device)
{
	for (struct feed_source *source = feed->sources;
	     source < feed->sources + GPUTOP_COUNT(feed->sources); source++)
		for (size_t i = 0; i < source->answer.offer_count; i++)
			if (source->answer.offers[i].device != device)
				source->answer.offers[i].device = NULL;
	feed->only = device;
	gputop_devices_keep_only(feed->devices, device);
}

void
gputop_feed_keep_counters(struct gputop_feed *feed, const char *set, char *const *names,
			  size_t count)
{
	free(feed->filtered_set);
	feed->filtered_set = gputop_strdup(set);
	feed->counters = names;
	feed->counter_count = count;
}

static struct gputop_offer
unpack(const struct gputop_device_record *record)
{
	const char *text = record->texts, *end = (const char *)record + record->header.size;
	struct gputop_offer offer = { .record = record };

	for (size_t i = 0; i < GPUTOP_DEVICE_RECORD_TEXTS; i++) {
		offer.texts[i] = text < end ? text : "";
		text += text < end ? strlen(text) + 1 : 0;
	}
	return offer;
}

/* Returns whether that changed anything. */
static bool
update(struct gputop_properties *properties, size_t limit, const char *key, const char *value)
{
	const char *old = gputop_properties_get(properties, key, NULL);

	if (old ? strcmp(old, value) == 0 : properties->count >= limit)
		return false;
	gputop_properties_set(properties, key, value);
	return true;
}

static void
take_fact(struct gputop_feed *feed, const struct gputop_offer *offer, uint32_t rank)
{
	struct gputop_device *device = offer->device;
	uint32_t count = feed->facts.count, at;
	char *name;

	if (count == GPUTOP_MAX_DEVICES * GPUTOP_MAX_DEVICE_INFO)
		return;
	name = gputop_format("%s %s", device->key, offer->texts[0]);
	at = gputop_index_add(&feed->facts, name, strlen(name));
	free(name);
	if (at == count)
		*GPUTOP_APPEND(feed->fact_ranks, count) = rank;
	if (rank < feed->fact_ranks[at])
		return;
	feed->fact_ranks[at] = rank;
	device->changed |=
		update(&device->info, GPUTOP_MAX_DEVICE_INFO, offer->texts[0], offer->texts[1]);
}

static bool
is_wanted(const struct gputop_feed *feed, const struct gputop_offer *offer)
{
	if (offer->record->header.type != GPUTOP_DEVICE_RECORD_READING ||
	    offer->record->header.value != GPUTOP_READING_COUNTER || !feed->counter_count ||
	    strcasecmp(offer->device->wanted_set, feed->filtered_set) != 0)
		return true;
	for (size_t i = 0; i < feed->counter_count; i++)
		if (strcasecmp(feed->counters[i], offer->texts[0]) == 0)
			return true;
	return false;
}

/* Facts, sets and notices take effect now. The rest waits for the end of the round. */
static void
take_offer(struct gputop_feed *feed, struct gputop_answer *answer, const struct gputop_offer *offer)
{
	uint16_t type = offer->record->header.type;
	struct gputop_device *device = offer->device;

	if (type == GPUTOP_DEVICE_RECORD_NOTICE)
		gputop_session_notice(feed->devices->session, GPUTOP_TOPIC_DEVICES, "%s",
				      offer->texts[0]);
	else if (device && type == GPUTOP_DEVICE_RECORD_INFO)
		take_fact(feed, offer, answer->source->source.rank);
	else if (device && type == GPUTOP_DEVICE_RECORD_SET)
		device->changed |= update(&device->sets, GPUTOP_MAX_DEVICE_SETS, offer->texts[0],
					  offer->texts[1]);
	else if (device && is_wanted(feed, offer))
		*GPUTOP_APPEND(answer->offers, answer->offer_count) = *offer;
}

static void
take_answer(struct gputop_feed *feed, const unsigned char *bytes, size_t size)
{
	unsigned char *records = memcpy(gputop_alloc(size, 1), bytes, size);
	struct gputop_offer offer = unpack((const void *)records);
	struct feed_source *source = &feed->sources[offer.record->header.value];
	struct gputop_device *device = NULL;

	forget(source);
	source->records = records;
	source->fresh = true;
	source->answer = (struct gputop_answer){ offer.record, offer.texts[0], offer.texts[1],
						 offer.texts[2] };
	for (size_t at = offer.record->header.size; at < size; at += offer.record->header.size) {
		offer = unpack((const void *)(records + at));
		if (offer.record->header.type == GPUTOP_DEVICE_RECORD_DEVICE)
			device = feed->only && strcmp(feed->only->key, offer.texts[0]) != 0
					 ? NULL
					 : gputop_devices_add(feed->devices, offer.texts[0]);
		offer.device = device;
		take_offer(feed, &source->answer, &offer);
	}
}

static void
note_source(struct gputop_devices *devices, const struct gputop_answer *answer)
{
	char *name = gputop_format("%s%s%s", answer->name, *answer->key ? " " : "", answer->key);

	devices->changed |=
		update(&devices->sources, GPUTOP_MAX_DEVICE_SOURCES, name, answer->problem);
	for (size_t i = 0; *answer->problem && i < devices->count; i++)
		if (gputop_answer_concerns(answer, devices->items[i]))
			gputop_session_notice(devices->session, GPUTOP_TOPIC_DEVICES, "%s: %s",
					      name, answer->problem);
	free(name);
}

static void
explain_absence(struct gputop_devices *devices)
{
	char *text = gputop_strdup("No GPU was found, so there are no device readings. The kernel "
				   "lists none in /sys/class/drm.");

	for (size_t i = 0; i < devices->sources.count; i++) {
		const struct gputop_property *source = &devices->sources.items[i];
		char *before = text;

		if (!*source->value)
			continue;
		text = gputop_format("%s %s: %s", before, source->key, source->value);
		free(before);
	}
	gputop_session_notice(devices->session, GPUTOP_TOPIC_DEVICES, "%s", text);
	free(text);
}

static void
add_samples(struct gputop_feed *feed, const struct gputop_answer **answers, size_t count,
	    int64_t time_ns, bool some_late)
{
	struct gputop_devices *devices = feed->devices;
	struct gputop_range time = { feed->round_ns, time_ns };

	if (!feed->round_ns)
		time.begin_ns = time_ns - GPUTOP_DEVICE_FIRST_MS * GPUTOP_NS_PER_MS;
	for (size_t i = 0; i < devices->count; i++) {
		struct gputop_device *device = devices->items[i];

		gputop_merge_answers(device, answers, count, time, some_late);
		if (*device->set_problem)
			gputop_session_notice(devices->session, GPUTOP_TOPIC_DEVICES, "%s: %s",
					      device->set, device->set_problem);
	}
	if (devices->count && time_ns > devices->session->end_ns)
		devices->session->end_ns = time_ns;
	feed->round_ns = time_ns;
	devices->rounds++;
}

static void
take_round(struct gputop_feed *feed, const struct gputop_device_record *round)
{
	const struct gputop_answer *answers[GPUTOP_MAX_DEVICE_SOURCES];
	bool some_late = round->header.value != 0;
	size_t count = 0;

	for (size_t i = 0; i < GPUTOP_COUNT(feed->sources); i++) {
		struct feed_source *source = &feed->sources[i];

		if (source->fresh)
			source->answered_ns = round->time_ns;
		if (source->fresh && *source->answer.name)
			note_source(feed->devices, &source->answer);
		/* A source that is not late and did not answer was not asked. */
		if (source->fresh || (source->records && some_late &&
				      round->time_ns - source->answered_ns <= HOLD_NS))
			answers[count++] = &source->answer;
		source->fresh = false;
	}
	add_samples(feed, answers, count, round->time_ns, some_late);
	if (!feed->devices->count && !some_late && !feed->explained) {
		explain_absence(feed->devices);
		feed->explained = true;
	}
}

void
gputop_feed_abandon(struct gputop_feed *feed, const char *why, int64_t time_ns)
{
	static const struct gputop_device_record source;
	const struct gputop_answer failure = { &source, "gputop-sampler", why, "" };
	const struct gputop_answer *answers[] = { &failure };

	note_source(feed->devices, &failure);
	gputop_session_notice(feed->devices->session, GPUTOP_TOPIC_DEVICES, "%s: %s", failure.name,
			      why);
	add_samples(feed, answers, 1, time_ns, false);
}

/* `opens` says that no answer is under way. */
static bool
is_valid(const struct gputop_device_record *record, bool opens)
{
	uint32_t value = record->header.value;

	switch (record->header.type) {
	case GPUTOP_DEVICE_RECORD_SOURCE:
		return opens && value < GPUTOP_MAX_DEVICE_SOURCES;
	case GPUTOP_DEVICE_RECORD_ROUND:
		return opens && record->time_ns > 0 && record->time_ns < LATEST_TIME_NS;
	case GPUTOP_DEVICE_RECORD_DEVICE:
		return !opens && value < GPUTOP_DEVICE_STATE_COUNT;
	case GPUTOP_DEVICE_RECORD_READING:
		return !opens && value < GPUTOP_READING_KIND_COUNT &&
		       record->reading.aggregate < GPUTOP_AGGREGATE_COUNT;
	case GPUTOP_DEVICE_RECORD_PROCESS:
		return !opens && value > 0 && value <= INT32_MAX;
	default:
		return !opens;
	}
}

int
gputop_feed_take(struct gputop_feed *feed, const void *bytes, size_t size)
{
	size_t begin = 0;

	if (size == 0)
		return 0;
	feed->pending = gputop_realloc(feed->pending, feed->pending_size + size, 1);
	memcpy(feed->pending + feed->pending_size, bytes, size);
	feed->pending_size += size;
	while (feed->pending_size - feed->checked > sizeof(struct gputop_device_record)) {
		const struct gputop_device_record *record =
			(const void *)(feed->pending + feed->checked);

		if (record->header.size > feed->pending_size - feed->checked)
			break;
		if (!gputop_device_record_fits(record, record->header.size) ||
		    !is_valid(record, feed->checked == begin) ||
		    feed->checked - begin > GPUTOP_DEVICE_ANSWER_BYTES)
			return -EPROTO;
		feed->checked += record->header.size;
		if (record->header.type == GPUTOP_DEVICE_RECORD_END)
			take_answer(feed, feed->pending + begin, feed->checked - begin);
		else if (record->header.type == GPUTOP_DEVICE_RECORD_ROUND)
			take_round(feed, record);
		else
			continue;
		begin = feed->checked;
	}
	feed->pending_size -= begin;
	feed->checked -= begin;
	memmove(feed->pending, feed->pending + begin, feed->pending_size);
	return 0;
}

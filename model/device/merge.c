#include "model/device/merge.h"

#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The offer that a reading takes: the best one with a value, or else the best with a reason. */
struct choice {
	const struct gputop_answer *answer;
	const struct gputop_offer *offer;
	double value;
};

struct merge {
	struct gputop_device *device;
	const struct gputop_answer **answers;
	size_t answer_count;
	bool some_late;
	const char *unread; /* why the sampler leaves the device alone, or "" */
	struct choice *choices;
	uint32_t choice_count;
	struct gputop_device_sample sample;
};

static const char *
label_of(const struct gputop_offer *offer)
{
	return offer->texts[0];
}

static const char *
problem_of(const struct gputop_offer *offer)
{
	return offer->texts[3];
}

static bool
is_about(const struct merge *merge, const struct gputop_offer *offer, uint16_t type)
{
	return offer->device == merge->device && offer->record->header.type == type;
}

bool
gputop_answer_concerns(const struct gputop_answer *answer, const struct gputop_device *device)
{
	const char *pci_id = gputop_properties_get(&device->info, GPUTOP_DEVICE_PCI_ID, "");
	uint32_t vendor_id = answer->source->source.vendor_id;

	if (*answer->key)
		return strcmp(answer->key, device->key) == 0;
	return !vendor_id ||
	       (vendor_id == strtoul(pci_id, NULL, 16) &&
		!gputop_properties_get(&device->info, GPUTOP_DEVICE_ACCEL_NODE, NULL));
}

static void
merge_state(struct merge *merge)
{
	const char *set = "", *set_problem = "";

	for (size_t i = 0; i < merge->answer_count; i++) {
		for (size_t j = 0; j < merge->answers[i]->offer_count; j++) {
			const struct gputop_offer *offer = &merge->answers[i]->offers[j];

			if (is_about(merge, offer, GPUTOP_DEVICE_RECORD_SET_STATE) && !*set) {
				set = offer->texts[0];
				set_problem = offer->texts[1];
			}
			if (!is_about(merge, offer, GPUTOP_DEVICE_RECORD_DEVICE))
				continue;
			if (offer->record->header.value > merge->sample.state)
				merge->sample.state = offer->record->header.value;
			if (*offer->texts[1])
				merge->unread = offer->texts[1];
		}
	}
	gputop_device_set_text(merge->device, &merge->device->set, set);
	gputop_device_set_text(merge->device, &merge->device->set_problem, set_problem);
}

static bool
is_engine(const struct merge *merge, const struct gputop_offer *offer)
{
	return is_about(merge, offer, GPUTOP_DEVICE_RECORD_READING) &&
	       offer->record->header.value == GPUTOP_READING_BUSY && *label_of(offer);
}

/* Sources name engines differently, so all of a device's come from one of them. */
static const struct gputop_answer *
choose_engines(const struct merge *merge)
{
	const struct gputop_answer *without_values = NULL;

	for (size_t i = 0; i < merge->answer_count; i++) {
		for (size_t j = 0; j < merge->answers[i]->offer_count; j++) {
			const struct gputop_offer *offer = &merge->answers[i]->offers[j];

			if (!is_engine(merge, offer))
				continue;
			if (isfinite(offer->record->reading.value))
				return merge->answers[i];
			if (!without_values)
				without_values = merge->answers[i];
		}
	}
	return without_values;
}

static struct choice *
choice_for(struct merge *merge, uint32_t reading)
{
	while (merge->choice_count <= reading)
		GPUTOP_APPEND(merge->choices, merge->choice_count)->value = NAN;
	return &merge->choices[reading];
}

static void
consider(struct merge *merge, const struct gputop_answer *answer, const struct gputop_offer *offer)
{
	uint32_t reading = gputop_device_add_reading(merge->device, offer->record->header.value,
						     label_of(offer));
	double value = offer->record->reading.value;
	struct choice *choice;

	if (reading == GPUTOP_NONE)
		return;
	/* An answer from before the device fell asleep or went can stand in for a late one. */
	if ((merge->sample.state == GPUTOP_DEVICE_LOST && *merge->unread) ||
	    merge->sample.state == GPUTOP_DEVICE_ASLEEP || !isfinite(value))
		value = NAN;
	choice = choice_for(merge, reading);
	if (!choice->offer ||
	    (isnan(choice->value) && (!isnan(value) || !*problem_of(choice->offer))))
		*choice = (struct choice){ answer, offer, value };
}

/* A device is as busy as its busiest engine class. */
static void
derive_busy(struct merge *merge)
{
	struct choice *main = choice_for(merge, GPUTOP_READING_BUSY);

	for (uint32_t i = GPUTOP_MAIN_READINGS; i < merge->choice_count; i++) {
		const struct choice *engine = &merge->choices[i];

		if (merge->device->readings[i].kind == GPUTOP_READING_BUSY &&
		    !isnan(engine->value) && !(main->value >= engine->value))
			*main = (struct choice){ engine->answer, NULL, engine->value };
	}
}

static void
choose_readings(struct merge *merge)
{
	const struct gputop_answer *engines = choose_engines(merge);

	for (size_t i = 0; i < merge->answer_count; i++) {
		const struct gputop_answer *answer = merge->answers[i];

		for (size_t j = 0; j < answer->offer_count; j++)
			if (is_about(merge, &answer->offers[j], GPUTOP_DEVICE_RECORD_READING) &&
			    (answer == engines || !is_engine(merge, &answer->offers[j])))
				consider(merge, answer, &answer->offers[j]);
	}
	choice_for(merge, merge->device->reading_count - 1);
	derive_busy(merge);
}

/* Returns the reason and remedy for a missing reading, to be freed. */
static char *
explain(const struct merge *merge, const struct choice *choice)
{
	const char *own = choice->offer ? problem_of(choice->offer) : "";

	if (*merge->unread)
		return gputop_strdup(merge->unread);
	if (choice->offer && choice->offer->record->header.value == GPUTOP_READING_COUNTER &&
	    !*own && *merge->device->set_problem)
		return gputop_strdup(merge->device->set_problem);
	for (size_t i = 0; i < merge->answer_count; i++) {
		const struct gputop_answer *failed = merge->answers[i];

		if (*own && choice->answer && failed == choice->answer)
			break;
		if (*failed->problem && gputop_answer_concerns(failed, merge->device))
			return gputop_format("%s%s%s: %s", own, *own ? " " : "", failed->name,
					     failed->problem);
	}
	if (*own)
		return gputop_strdup(own);
	if (merge->sample.state == GPUTOP_DEVICE_LOST)
		return gputop_strdup("The driver has lost the device. The kernel's log (dmesg) may "
				     "say why.");
	if (choice->offer || merge->some_late)
		return gputop_strdup("It has not been measured yet. Wait for the next sample.");
	return gputop_strdup("The driver has no such sensor for this GPU. A newer kernel may.");
}

static void
describe(struct gputop_device *device, struct gputop_device_reading *reading,
	 const struct choice *choice)
{
	struct gputop_counter *counter = &reading->counter;
	const struct gputop_offer *offer = choice->offer;

	gputop_device_set_text(device, &counter->source, choice->answer->name);
	if (!offer)
		return;
	if (*offer->texts[1])
		gputop_device_set_text(device, &counter->unit, offer->texts[1]);
	if (*offer->texts[2])
		gputop_device_set_text(device, &counter->description, offer->texts[2]);
	counter->aggregate = offer->record->reading.aggregate;
	if (isfinite(offer->record->reading.maximum) &&
	    counter->maximum != offer->record->reading.maximum) {
		counter->maximum = offer->record->reading.maximum;
		device->changed = true;
	}
}

static void
apply_choices(struct merge *merge)
{
	struct gputop_device *device = merge->device;

	merge->sample.values = gputop_alloc(merge->choice_count, sizeof(*merge->sample.values));
	for (uint32_t i = 0; i < merge->choice_count; i++) {
		struct gputop_device_reading *reading = &device->readings[i];
		const struct choice *choice = &merge->choices[i];
		bool current = choice->answer || i < GPUTOP_MAIN_READINGS;
		char *problem = current && isnan(choice->value) ? explain(merge, choice) : NULL;

		if (choice->answer)
			describe(device, reading, choice);
		gputop_device_set_text(device, &reading->problem, problem ? problem : "");
		free(problem);
		device->changed |= reading->current != current;
		reading->current = current;
		merge->sample.values[merge->sample.value_count++] =
			(struct gputop_device_value){ i, choice->value };
	}
}

static void
fill(double *known, double offered)
{
	if (isnan(*known) && isfinite(offered))
		*known = offered;
}

/* `seen` numbers the pids as sample.uses has them. */
static void
merge_process(struct merge *merge, const struct gputop_offer *offer, struct gputop_index *seen)
{
	const struct gputop_device_record *record = offer->record;
	int32_t pid = (int32_t)record->header.value;
	struct gputop_device_process *process = gputop_device_add_process(merge->device, pid);
	struct gputop_device_sample *sample = &merge->sample;
	struct gputop_device_use *use;
	uint32_t at;

	if (!process)
		return;
	at = gputop_index_add(seen, &pid, sizeof(pid));
	if (at == sample->use_count) {
		*GPUTOP_APPEND(sample->uses, sample->use_count) =
			(struct gputop_device_use){ pid, NAN, NAN, NAN, NAN, NAN };
		if (*offer->texts[2])
			gputop_device_set_text(merge->device, &process->user, offer->texts[2]);
		process->shares_client = record->process.shares_client;
		if (*offer->texts[0])
			gputop_device_set_text(merge->device, &process->command, offer->texts[0]);
		if (*offer->texts[1])
			gputop_device_set_text(merge->device, &process->engines, offer->texts[1]);
	} else if (!*process->engines) {
		gputop_device_set_text(merge->device, &process->engines, offer->texts[1]);
	}
	use = &sample->uses[at];
	fill(&use->cpu_pct, record->process.cpu_pct);
	fill(&use->host_bytes, record->process.host_bytes);
	/* Its client's numbers are with another holder, whatever a rougher source says. */
	if (process->shares_client && !record->process.shares_client)
		return;
	fill(&use->busy_pct, record->process.busy_pct);
	fill(&use->memory_bytes, record->process.memory_bytes);
	fill(&use->shared_bytes, record->process.shared_bytes);
}

static void
merge_processes(struct merge *merge)
{
	struct gputop_index seen = { 0 };

	for (size_t i = 0; i < merge->answer_count; i++)
		for (size_t j = 0; j < merge->answers[i]->offer_count; j++)
			if (is_about(merge, &merge->answers[i]->offers[j],
				     GPUTOP_DEVICE_RECORD_PROCESS))
				merge_process(merge, &merge->answers[i]->offers[j], &seen);
	gputop_index_free(&seen);
}

static int
by_rank(const void *a, const void *b)
{
	const struct gputop_answer *const *left = a, *const *right = b;
	uint32_t ours = (*left)->source->source.rank, theirs = (*right)->source->source.rank;

	return (ours < theirs) - (ours > theirs);
}

static int
by_process_rank(const void *a, const void *b)
{
	const struct gputop_answer *const *left = a, *const *right = b;
	uint32_t ours = (*left)->source->source.process_rank;
	uint32_t theirs = (*right)->source->source.process_rank;

	return (ours < theirs) - (ours > theirs);
}

void
gputop_merge_answers(struct gputop_device *device, const struct gputop_answer **answers,
		     size_t count, struct gputop_range time, bool some_late)
{
	struct merge merge = {
		.device = device,
		.answers = answers,
		.answer_count = count,
		.some_late = some_late,
		.unread = "",
		.sample = { .begin_ns = time.begin_ns, .end_ns = time.end_ns },
	};

	qsort(answers, count, sizeof(*answers), by_rank);
	merge_state(&merge);
	choose_readings(&merge);
	apply_choices(&merge);
	qsort(answers, count, sizeof(*answers), by_process_rank);
	merge_processes(&merge);
	gputop_device_add_sample(device, &merge.sample);
	free(merge.choices);
	free(merge.sample.values);
	free(merge.sample.uses);
}

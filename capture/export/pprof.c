/* CPU stacks as a gzipped Profile message, which proto/profile.proto in google/pprof defines. */
#include "capture/export.h"
#include "model/cpu/request.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* Field numbers, by message. Ids count from 1, so each is an index of the model plus 1. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_DURATION = 10,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12,

	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE = 2,
	SAMPLE_LABEL = 3,

	MAPPING_ID = 1,
	MAPPING_FILE = 5,
	MAPPING_HAS_FUNCTIONS = 7,

	LOCATION_ID = 1,
	LOCATION_MAPPING = 2,
	LOCATION_LINE = 4,

	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
};

#define WIRE_VARINT 0
#define WIRE_BYTES 2
#define MAX_FIELD_BYTES 11

/* The largest is a sample: a field for each location, and a few more. */
struct message {
	unsigned char bytes[(GPUTOP_CPU_MAX_DEPTH + 16) * MAX_FIELD_BYTES];
	size_t size;
};

struct profile {
	const struct gputop_cpu *cpu;
	gzFile out;
	struct gputop_index strings;
	struct gputop_index functions; /* pprof's have a file, which is a location's in the model */
};

static void
put_varint(struct message *message, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		message->bytes[message->size++] = (unsigned char)(value | 0x80);
	message->bytes[message->size++] = (unsigned char)value;
}

static void
put_number(struct message *message, unsigned field, uint64_t value)
{
	put_varint(message, field << 3 | WIRE_VARINT);
	put_varint(message, value);
}

/* Adds a ValueType (type, unit), a Label (key, text) or a Line (function, number). */
static void
put_pair(struct message *message, unsigned field, uint64_t first, uint64_t second)
{
	put_varint(message, field << 3 | WIRE_BYTES);

	size_t size_at = message->size++;
	put_number(message, 1, first);
	put_number(message, 2, second);
	message->bytes[size_at] = (unsigned char)(message->size - size_at - 1);
}

static void
write_field(struct profile *profile, unsigned field, const void *bytes, size_t size)
{
	struct message head;

	head.size = 0;
	put_varint(&head, field << 3 | WIRE_BYTES);
	put_varint(&head, size);
	gzfwrite(head.bytes, 1, head.size, profile->out);
	gzfwrite(bytes, 1, size, profile->out);
}

/* Returns the text's place in the string table, and writes it there if it is new. */
static uint32_t
string(struct profile *profile, const char *text)
{
	uint32_t count = profile->strings.count;
	uint32_t index = gputop_index_add(&profile->strings, text, strlen(text));

	if (index == count)
		write_field(profile, PROFILE_STRING, text, strlen(text));
	return index;
}

static void
write_header(struct profile *profile, const struct gputop_cpu_summary *summary)
{
	struct message fields = { 0 };

	string(profile, "");

	uint32_t samples = string(profile, "samples"), count = string(profile, "count");
	uint32_t cpu = string(profile, "cpu"), nanoseconds = string(profile, "nanoseconds");
	put_pair(&fields, PROFILE_SAMPLE_TYPE, samples, count);
	put_pair(&fields, PROFILE_SAMPLE_TYPE, cpu, nanoseconds);
	put_pair(&fields, PROFILE_PERIOD_TYPE, cpu, nanoseconds);
	put_number(&fields, PROFILE_PERIOD, summary->cpu->sampling.interval_ns);
	put_number(&fields, PROFILE_DURATION, summary->elapsed_ns);
	gzfwrite(fields.bytes, 1, fields.size, profile->out);
}

static void
write_mapping(struct profile *profile, uint32_t module)
{
	struct message mapping = { 0 };

	put_number(&mapping, MAPPING_ID, module + 1);
	put_number(&mapping, MAPPING_FILE,
		   string(profile, gputop_cpu_module(profile->cpu, module)->path));
	put_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
	write_field(profile, PROFILE_MAPPING, mapping.bytes, mapping.size);
}

static uint32_t
function_id(struct profile *profile, const struct gputop_cpu_location *location)
{
	const uint32_t key[] = { location->function, location->file };
	uint32_t count = profile->functions.count;
	uint32_t index = gputop_index_add(&profile->functions, key, sizeof(key));

	if (index == count) {
		const char *file = gputop_cpu_file(profile->cpu, location->file);
		struct message function = { 0 };

		put_number(&function, FUNCTION_ID, index + 1);
		put_number(&function, FUNCTION_NAME,
			   string(profile, gputop_cpu_function(profile->cpu, key[0])->name));
		put_number(&function, FUNCTION_FILE, string(profile, file ? file : ""));
		write_field(profile, PROFILE_FUNCTION, function.bytes, function.size);
	}
	return index + 1;
}

static void
write_location(struct profile *profile, uint32_t index)
{
	const struct gputop_cpu_location *location = gputop_cpu_location(profile->cpu, index);
	struct message message = { 0 };

	put_number(&message, LOCATION_ID, index + 1);
	put_number(&message, LOCATION_MAPPING,
		   gputop_cpu_function(profile->cpu, location->function)->module + 1);
	put_pair(&message, LOCATION_LINE, function_id(profile, location), location->line);
	write_field(profile, PROFILE_LOCATION, message.bytes, message.size);
}

static void
put_label(struct profile *profile, struct message *sample, const char *key, const char *text)
{
	uint32_t key_index = string(profile, key);

	put_pair(sample, SAMPLE_LABEL, key_index, string(profile, text));
}

static void
write_sample(struct profile *profile, const struct gputop_cpu_weight *weight)
{
	const struct gputop_cpu *cpu = profile->cpu;
	struct message sample = { 0 };

	for (uint32_t stack = weight->stack; stack != GPUTOP_NONE;
	     stack = gputop_cpu_stack(cpu, stack)->caller)
		put_number(&sample, SAMPLE_LOCATION, gputop_cpu_stack(cpu, stack)->location + 1);
	put_number(&sample, SAMPLE_VALUE, weight->samples);
	put_number(&sample, SAMPLE_VALUE, weight->time_ns);
	put_label(profile, &sample, "thread", cpu->threads[weight->thread].name);
	if (weight->task_kind != GPUTOP_NONE)
		put_label(profile, &sample, "task",
			  gputop_cpu_task_kind(cpu, weight->task_kind)->name);
	write_field(profile, PROFILE_SAMPLE, sample.bytes, sample.size);
}

static int
end(struct gputop_export *export, struct gputop_error *error)
{
	struct gputop_cpu_summary *summary;
	int result = gputop_export_cpu_summary(export, &summary, error);

	if (result < 0)
		return result;

	const struct gputop_cpu_profile *samples =
		gputop_cpu_chosen_profile(summary, export->slow_frames);
	struct profile profile = { summary->cpu, gzdopen(dup(fileno(export->out)), "wb") };
	write_header(&profile, summary);
	for (uint32_t i = 0; i < profile.cpu->modules.count; i++)
		write_mapping(&profile, i);
	for (uint32_t i = 0; i < profile.cpu->locations.count; i++)
		write_location(&profile, i);
	for (size_t i = 0; i < samples->count; i++) {
		if (gputop_thread_in_process(export->session, samples->weights[i].thread,
					     export->process))
			write_sample(&profile, &samples->weights[i]);
	}

	int state = Z_OK;
	gzerror(profile.out, &state);
	if (gzclose(profile.out) != Z_OK || state != Z_OK)
		result = gputop_fail(error, -EIO, "cannot write the profile: %s", strerror(errno));
	gputop_index_free(&profile.strings);
	gputop_index_free(&profile.functions);
	gputop_cpu_summary_free(summary);
	return result;
}

const struct gputop_exporter gputop_pprof_exporter = {
	.name = "pprof",
	.binary = true,
	.stacks = true,
	.end = end,
};

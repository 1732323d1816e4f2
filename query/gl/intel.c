/* GL_INTEL_performance_query: each of the driver's queries is a set. */
#include "query/gl/backend.h"
#include "util/clock.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MAX_DATA_BYTES 16384U
#define SLOW_READ_NS (2 * GPUTOP_NS_PER_MS)
#define EXCUSED_SLOW_READS 2
#define MAX_PATIENCE_NS (250 * GPUTOP_NS_PER_MS)

struct query_info {
	char name[GPUTOP_MAX_NAME_BYTES];
	GLuint data_bytes;
	GLuint counter_count;
};

struct intel_query_state {
	GLuint data_bytes;
	bool is_hardware;
	uint32_t slow_reads;
	int64_t patience_ns;
	struct field {
		GLuint offset;
		GLuint type;
	} fields[GPUTOP_MAX_SET_COUNTERS];
	GLuint handles[GPUTOP_MAX_SAMPLES];
	unsigned char data[MAX_DATA_BYTES];
};

static struct query_info
query_info(const struct gputop_gl *gl, GLuint id)
{
	struct query_info info = { 0 };
	GLuint instances, capabilities;

	gl->GetPerfQueryInfoINTEL(id, sizeof(info.name) - 1, info.name, &info.data_bytes,
				  &info.counter_count, &instances, &capabilities);
	return info;
}

/* The rest come from the observation (OA) unit, which needs permission and has one user. */
static bool
is_hardware(const char *name)
{
	return !strcasestr(name, "Pipeline Statistics") && !strstr(name, "Pipeline_Statistics");
}

static bool
is_restricted(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char value = '0';

	if (fd < 0)
		return false;
	bool restricted = read(fd, &value, 1) == 1 && value != '0';
	close(fd);
	return restricted;
}

static void
explain_missing_sets(struct gputop_output *output)
{
	static const char *const controls[][2] = {
		{ "/proc/sys/dev/i915/perf_stream_paranoid", "dev.i915.perf_stream_paranoid" },
		{ "/proc/sys/dev/xe/observation_paranoid", "dev.xe.observation_paranoid" },
	};
	bool explained = false;

	for (size_t i = 0; i < GPUTOP_COUNT(controls) && geteuid() != 0; i++) {
		if (!is_restricted(controls[i][0]))
			continue;
		gputop_output_notice(
			output, GPUTOP_TOPIC_COUNTERS,
			"Mesa hides the GPU's hardware counter sets from this user. To "
			"get them, run: sudo sysctl %s=0",
			controls[i][1]);
		explained = true;
	}
	if (!explained)
		gputop_output_notice(
			output, GPUTOP_TOPIC_COUNTERS,
			"The driver lists no hardware counter sets for this GPU. A newer "
			"Mesa or kernel may have them.");
}

static void
list(struct gputop_counters *counters, struct gputop_counter_run *run)
{
	bool has_hardware = false;
	GLuint id = 0;

	run->gl->GetFirstPerfQueryIdINTEL(&id);
	for (uint32_t seen = 0; id && seen < GPUTOP_MAX_COUNTER_SETS; seen++) {
		struct query_info info = query_info(run->gl, id);
		bool is_basic = strcasestr(info.name, "Render Metrics Basic") ||
				strcasestr(info.name, "RenderBasic");
		GLuint next = 0;

		gputop_counters_add_set(counters, id, info.name,
					is_basic                             ? 2
					: strncmp(info.name, "Intel_Raw", 9) ? 0
									     : -1);
		has_hardware |= is_hardware(info.name);
		run->gl->GetNextPerfQueryIdINTEL(id, &next);
		id = next;
	}
	if (!has_hardware)
		explain_missing_sets(run->output);
}

static GLuint
type_bytes(GLuint data_type)
{
	return data_type == GL_PERFQUERY_COUNTER_DATA_UINT64_INTEL ||
			       data_type == GL_PERFQUERY_COUNTER_DATA_DOUBLE_INTEL
		       ? 8
		       : 4;
}

/*
 * The extension gives no units, so they follow from the type, the maximum and the name. Xe2's
 * percentages have no maximum, but Mesa's gen_perf.py ends each description with the unit.
 */
static void
infer_unit(struct gputop_counter_description *counter, GLuint type, GLuint data_type)
{
	bool is_real = data_type == GL_PERFQUERY_COUNTER_DATA_FLOAT_INTEL ||
		       data_type == GL_PERFQUERY_COUNTER_DATA_DOUBLE_INTEL;
	bool is_level = is_real || data_type == GL_PERFQUERY_COUNTER_DATA_BOOL32_INTEL ||
			type == GL_PERFQUERY_COUNTER_TIMESTAMP_INTEL;

	if ((is_real && counter->maximum == 100) ||
	    strstr(counter->description, "Unit: percent.")) {
		counter->unit = "%";
		counter->maximum = 100;
		is_level = true;
	} else if (strstr(counter->name, "Frequency") ||
		   strstr(counter->description, "Unit: Hz.")) {
		counter->unit = "Hz";
		is_level = true;
	} else if (strstr(counter->name, "Time Elapsed") ||
		   strstr(counter->description, "Unit: ns.") ||
		   type == GL_PERFQUERY_COUNTER_TIMESTAMP_INTEL) {
		counter->unit = "ns";
	} else if (!is_real && strcasestr(counter->description, "bytes")) {
		counter->unit = "B";
	}
	counter->aggregate = is_level ? GPUTOP_AGGREGATE_MEAN : GPUTOP_AGGREGATE_SUM;
}

static bool
add_counter(struct gputop_counter_run *run, GLuint counter_id)
{
	struct intel_query_state *state = run->state;
	char name[GPUTOP_MAX_NAME_BYTES] = "", description[1024] = "";
	GLuint offset = 0, size = 0, type = 0, data_type = 0;
	GLuint64 maximum = 0;

	run->gl->GetPerfCounterInfoINTEL((GLuint)run->set_id, counter_id, sizeof(name) - 1, name,
					 sizeof(description) - 1, description, &offset, &size,
					 &type, &data_type, &maximum);
	if ((uint64_t)offset + type_bytes(data_type) > state->data_bytes)
		return true;

	struct gputop_counter_description counter = { name, "", description, 0, (double)maximum };
	infer_unit(&counter, type, data_type);
	if (!gputop_counters_describe(run, &counter))
		return false;
	state->fields[run->counter_count - 1] = (struct field){ offset, data_type };
	return true;
}

static bool
open_set(struct gputop_counter_run *run)
{
	struct intel_query_state *state = run->state;
	struct query_info info = query_info(run->gl, (GLuint)run->set_id);

	if (info.data_bytes > MAX_DATA_BYTES)
		return false;
	state->data_bytes = info.data_bytes;
	state->is_hardware = is_hardware(info.name);
	for (GLuint id = 1; id <= info.counter_count && add_counter(run, id); id++)
		continue;
	return run->counter_count > 0;
}

static void
close_set(struct gputop_counter_run *run)
{
	struct intel_query_state *state = run->state;

	for (uint32_t slot = 0; slot < GPUTOP_MAX_SAMPLES; slot++)
		if (state->handles[slot])
			run->gl->DeletePerfQueryINTEL(state->handles[slot]);
}

static bool
begin(struct gputop_counter_run *run, uint32_t slot)
{
	GLuint *handle = &((struct intel_query_state *)run->state)->handles[slot];

	if (!*handle)
		run->gl->CreatePerfQueryINTEL((GLuint)run->set_id, handle);
	if (*handle)
		run->gl->BeginPerfQueryINTEL(*handle);
	return *handle != 0;
}

static void
end(struct gputop_counter_run *run, uint32_t slot)
{
	run->gl->EndPerfQueryINTEL(((struct intel_query_state *)run->state)->handles[slot]);
}

static double
decode(const unsigned char *data, struct field field)
{
	union {
		uint32_t u32;
		uint64_t u64;
		float f32;
		double f64;
	} value = { 0 };

	memcpy(&value, data + field.offset, type_bytes(field.type));
	switch (field.type) {
	case GL_PERFQUERY_COUNTER_DATA_UINT64_INTEL:
		return (double)value.u64;
	case GL_PERFQUERY_COUNTER_DATA_FLOAT_INTEL:
		return value.f32;
	case GL_PERFQUERY_COUNTER_DATA_DOUBLE_INTEL:
		return value.f64;
	case GL_PERFQUERY_COUNTER_DATA_BOOL32_INTEL:
		return value.u32 != 0;
	default:
		return value.u32;
	}
}

/*
 * Even with DONOT_FLUSH, Mesa's read_oa_samples_for_query() spins until the kernel has passed on a
 * report that is later than the query. When that is seen to take long, later samples are left to
 * age first.
 */
static GLuint
fetch(struct gputop_counter_run *run, uint32_t slot)
{
	struct intel_query_state *state = run->state;
	int64_t before_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	GLuint written = 0;

	run->gl->GetPerfQueryDataINTEL(state->handles[slot], GL_PERFQUERY_DONOT_FLUSH_INTEL,
				       (GLsizei)state->data_bytes, state->data, &written);

	int64_t spent_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
	if (spent_ns > SLOW_READ_NS && ++state->slow_reads > EXCUSED_SLOW_READS)
		state->patience_ns += state->patience_ns / 2 + spent_ns;
	if (state->patience_ns > MAX_PATIENCE_NS)
		state->patience_ns = MAX_PATIENCE_NS;
	return written;
}

static enum gputop_sample_status
read_sample(struct gputop_counter_run *run, uint32_t slot, int64_t age_ns, double *values)
{
	struct intel_query_state *state = run->state;
	bool has_values = !state->is_hardware;

	if (age_ns < state->patience_ns || fetch(run, slot) == 0)
		return GPUTOP_SAMPLE_LATER;
	for (uint32_t i = 0; i < run->counter_count; i++) {
		values[i] = decode(state->data, state->fields[i]);
		has_values |= values[i] != 0;
	}
	/* Every hardware set counts clocks, so all zeros means that the GPU wrote no report. */
	return has_values ? GPUTOP_SAMPLE_READ : GPUTOP_SAMPLE_FAILED;
}

const struct gputop_counter_backend gputop_intel_query_backend = {
	.source = "GL_INTEL_performance_query",
	.feature = GPUTOP_GL_HAS_INTEL_QUERY,
	.is_vendor = true,
	.state_bytes = sizeof(struct intel_query_state),
	.list = list,
	.open = open_set,
	.close = close_set,
	.begin = begin,
	.end = end,
	.read = read_sample,
};

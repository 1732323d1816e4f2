#include "web/metrics.h"

#include "model/device/total.h"
#include "model/summary.h"
#include "model/text.h"
#include "model/viewing.h"
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The gauges of frame rate and time cover this much. */
#define RECENT_NS (10 * GPUTOP_NS_PER_S)
/* Bucket bounds are every fourth of the model's edges, which gives 1, 1.5, 2, 3, 4, 6... ms. */
#define BINS_PER_BUCKET 4U
#define FIRST_BUCKET_MS 1
#define LAST_BUCKET_MS 1024

/* The format wants all of a family's samples together, so each gathers its own text. */
struct family {
	const char *name, *type, *help;
	char *text;
	size_t size;
	FILE *out;
};

enum {
	/* The first families follow enum gputop_reading_kind. */
	DEVICE_INFO = GPUTOP_MAIN_READINGS,
	DEVICE_STATE,
	ENGINE_BUSY,
	DEVICE_READING,
	PROCESS_BUSY,
	PROCESS_MEMORY,
	FRAMES,
	FRAMES_LOST,
	HITCHES,
	FRAME_TIME,
	FRAME_RATE,
	RECENT_TIME,
	RECENT_COUNT,
	FAMILY_COUNT,
};

static const struct family blank[FAMILY_COUNT] = {
	[GPUTOP_READING_BUSY] = { "device_busy_ratio", "gauge",
				  "Load of the busiest engine class." },
	[GPUTOP_READING_FREQUENCY] = { "device_frequency_hertz", "gauge", "Graphics clock." },
	[GPUTOP_READING_TEMPERATURE] = { "device_temperature_celsius", "gauge", "Main sensor." },
	[GPUTOP_READING_POWER] = { "device_power_watts", "gauge", "Power drawn." },
	[GPUTOP_READING_MEMORY_TOTAL] = { "device_memory_size_bytes", "gauge", "Device memory." },
	[GPUTOP_READING_MEMORY_USED] = { "device_memory_used_bytes", "gauge", "Memory in use." },
	[DEVICE_INFO] = { "device_info", "gauge", "What a device is." },
	[DEVICE_STATE] = { "device_state", "gauge", "1 for the state that a device is in." },
	[ENGINE_BUSY] = { "device_engine_busy_ratio", "gauge", "Load of an engine class." },
	[DEVICE_READING] = { "device_reading", "gauge", "Any other reading, in its own unit." },
	[PROCESS_BUSY] = { "process_busy_ratio", "gauge", "A process's load on a device." },
	[PROCESS_MEMORY] = { "process_memory_bytes", "gauge", "A process's memory on a device." },
	[FRAMES] = { "frames_total", "counter", "Frames, the lost ones included." },
	[FRAMES_LOST] = { "frames_lost_total", "counter", "Frames whose record never arrived." },
	[HITCHES] = { "hitches_total", "counter", "Frames far slower than their neighbours." },
	[FRAME_TIME] = { "frame_time_seconds", "histogram", "Time from one swap to the next." },
	[FRAME_RATE] = { "frame_rate_hertz", "gauge", "Over the last 10 s; 0 once frames stop." },
	[RECENT_TIME] = { "recent_frame_time_seconds", "gauge",
			  "Frame time and its parts, over the last 10 s." },
	[RECENT_COUNT] = { "recent_per_frame", "gauge", "Draws and the like, over the last 10 s." },
};

/* Pairs of name and value. A NULL name ends them. */
#define LABELS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void
print_labels(FILE *out, const char *const *labels, const char *separator)
{
	for (; labels && *labels; labels += 2, separator = ",") {
		char *text = gputop_text_printable(labels[1]);

		fprintf(out, "%s%s=\"", separator, labels[0]);
		for (const char *c = text; *c; c++) {
			if (*c == '\\' || *c == '"')
				fputc('\\', out);
			fputc(*c, out);
		}
		fputc('"', out);
		free(text);
	}
}

/* An unknown value has no sample. */
static void
add_suffixed(struct family *family, const char *suffix, const char *const *subject,
	     const char *const *more, double value)
{
	if (!isfinite(value) || !family->out)
		return;
	fprintf(family->out, "gputop_%s%s", family->name, suffix);
	print_labels(family->out, subject, "{");
	print_labels(family->out, more, ",");
	fprintf(family->out, "} %.14g\n", value);
}

static void
add(struct family *family, const char *const *subject, const char *const *more, double value)
{
	add_suffixed(family, "", subject, more, value);
}

struct number {
	char text[32];
};

static struct number
number(double value)
{
	struct number result;

	snprintf(result.text, sizeof(result.text), "%.14g", value);
	return result;
}

static void
add_reading(struct family *families, const char *const *subject, const struct gputop_device *device,
	    uint32_t index, double value)
{
	static const double to_base_unit[GPUTOP_MAIN_READINGS] = { 0.01, 1e6, 1, 1, 1, 1 };
	const struct gputop_device_reading *reading = &device->readings[index];
	bool rate = reading->counter.aggregate == GPUTOP_AGGREGATE_SUM;

	if (index < GPUTOP_MAIN_READINGS) {
		add(&families[index], subject, NULL, value * to_base_unit[index]);
	} else if (reading->kind == GPUTOP_READING_BUSY) {
		add(&families[ENGINE_BUSY], subject, LABELS("engine", reading->label), value / 100);
	} else {
		char *unit = gputop_format("%s%s", reading->counter.unit, rate ? "/s" : "");

		add(&families[DEVICE_READING], subject,
		    LABELS("reading", reading->counter.name, "unit", unit), value);
		free(unit);
	}
}

static void
add_process(struct family *families, const char *const *subject, const struct gputop_device *device,
	    const struct gputop_device_use *use)
{
	const struct gputop_device_process *process = gputop_device_find_process(device, use->pid);
	/* Only the program's name: its arguments can hold secrets, and make endless series. */
	char *program = gputop_strdup(process ? process->command : "");
	struct number pid = number(use->pid);
	const char *const *labels;

	program[strcspn(program, " ")] = '\0';
	labels = LABELS("pid", pid.text, "command", basename(program));
	add(&families[PROCESS_BUSY], subject, labels, use->busy_pct / 100);
	add(&families[PROCESS_MEMORY], subject, labels, use->memory_bytes);
	free(program);
}

static void
add_device(struct family *families, const struct gputop_device *device)
{
	const struct gputop_device_sample *sample = gputop_device_latest(device);
	const char *const *subject = LABELS("device", device->key);

	add(&families[DEVICE_INFO], subject,
	    LABELS("name", gputop_device_name(device), "pci_id",
		   gputop_properties_get(&device->info, GPUTOP_DEVICE_PCI_ID, ""), "driver",
		   gputop_properties_get(&device->info, GPUTOP_DEVICE_DRIVER, "")),
	    1);
	for (enum gputop_device_state state = 0; state < GPUTOP_DEVICE_STATE_COUNT; state++)
		add(&families[DEVICE_STATE], subject,
		    LABELS("state", gputop_device_state_names[state]), device->state == state);
	for (uint32_t i = 0; sample && i < sample->value_count; i++)
		add_reading(families, subject, device, sample->values[i].reading,
			    gputop_device_sample_level(device, sample, i));
	for (uint32_t i = 0; sample && i < sample->use_count; i++)
		add_process(families, subject, device, &sample->uses[i]);
}

static void
add_histogram(struct family *family, const char *const *subject,
	      const struct gputop_stream_summary *summary)
{
	uint64_t below = 0;

	for (unsigned bin = 0; bin < GPUTOP_HISTOGRAM_BINS; below += summary->histogram[bin++]) {
		double edge_ms = gputop_histogram_edge_ms(bin);

		if (bin % BINS_PER_BUCKET == 0 && edge_ms >= FIRST_BUCKET_MS &&
		    edge_ms <= LAST_BUCKET_MS) {
			struct number bound = number(edge_ms / 1000);

			add_suffixed(family, "_bucket", subject, LABELS("le", bound.text),
				     (double)below);
		}
	}
	add_suffixed(family, "_bucket", subject, LABELS("le", "+Inf"), (double)below);
	add_suffixed(family, "_sum", subject, NULL, summary->duration_s);
	add_suffixed(family, "_count", subject, NULL, (double)below);
}

static void
add_figure(struct family *families, const char *const *subject,
	   const struct gputop_metric_info *figure, const struct gputop_stat *stat)
{
	static const char *const names[] = { "mean", "p50", "p95", "p99", "p99_9", "max" };
	const double values[] = { stat->mean, stat->p50,   stat->p95,
				  stat->p99,  stat->p99_9, stat->max };
	bool is_count = figure->kind == GPUTOP_FIGURE_COUNT;
	char *part = gputop_format(
		"%.*s", (int)(strlen(figure->key) - (is_count ? 0 : strlen("_ms"))), figure->key);

	for (size_t i = 0; i < GPUTOP_COUNT(names); i++)
		add(&families[is_count ? RECENT_COUNT : RECENT_TIME], subject,
		    LABELS("part", part, "statistic", names[i]), values[i] / (is_count ? 1 : 1000));
	free(part);
}

static void
add_recent(struct family *families, const char *const *subject, const struct gputop_stream *stream)
{
	const struct gputop_session *session = stream->context->session;
	struct gputop_stream_summary summary;

	gputop_summarize_stream(
		stream, (struct gputop_range){ session->end_ns - RECENT_NS, INT64_MAX }, &summary);
	add(&families[FRAME_RATE], subject, NULL, summary.fps);
	for (enum gputop_metric metric = 0; metric < GPUTOP_METRIC_COUNT; metric++) {
		if (gputop_context_trusts(stream->context, metric))
			add_figure(families, subject, &gputop_metrics[metric],
				   &summary.metrics[metric]);
	}
	gputop_stream_summary_free(&summary);
}

static void
add_stream(struct family *families, const struct gputop_stream_summary *summary, bool is_file)
{
	const struct gputop_context *context = summary->stream->context;
	struct number pid = number(context->pid), id = number(summary->stream->id);
	const char *const *subject =
		LABELS("command", gputop_context_info(context, GPUTOP_INFO_COMMAND, ""), "pid",
		       context->pid ? pid.text : "", "stream", id.text);

	add(&families[FRAMES], subject, NULL, (double)summary->frames);
	add(&families[FRAMES_LOST], subject, NULL, (double)summary->lost);
	for (size_t cause = 0; cause < GPUTOP_CAUSE_COUNT; cause++)
		add(&families[HITCHES], subject, LABELS("cause", gputop_causes[cause].key),
		    (double)summary->hitches_by_cause[cause]);
	add_histogram(&families[FRAME_TIME], subject, summary);
	if (!is_file && (context->ended || gputop_stream_silence_ns(summary->stream) > 0))
		add(&families[FRAME_RATE], subject, NULL, 0);
	else
		add_recent(families, subject, summary->stream);
}

/* Appends the family to `text`, if it has any sample. */
static char *
finish(struct family *family, char *text)
{
	char *longer = text;

	if (family->out)
		fclose(family->out);
	if (family->size) {
		longer = gputop_format("%s# HELP gputop_%s %s\n# TYPE gputop_%s %s\n%s", text,
				       family->name, family->help, family->name, family->type,
				       family->text);
		free(text);
	}
	free(family->text);
	return longer;
}

char *
gputop_web_metrics(const struct gputop_web_run *run)
{
	const struct gputop_session *session = run->session;
	struct gputop_summary *summary = gputop_summarize_run(session);
	struct family families[FAMILY_COUNT];
	char *text = gputop_strdup("# HELP gputop_build_info The version of gputop.\n"
				   "# TYPE gputop_build_info gauge\n"
				   "gputop_build_info{version=\"" PACKAGE_VERSION "\"} 1\n");

	for (size_t i = 0; i < FAMILY_COUNT; i++) {
		families[i] = blank[i];
		families[i].out = open_memstream(&families[i].text, &families[i].size);
	}
	for (size_t i = 0; i < session->devices->count; i++)
		add_device(families, session->devices->items[i]);
	for (size_t i = 0; i < summary->stream_count; i++) {
		if (summary->streams[i].frames)
			add_stream(families, &summary->streams[i], run->path != NULL);
	}
	for (size_t i = 0; i < FAMILY_COUNT; i++)
		text = finish(&families[i], text);
	gputop_summary_free(summary);
	return text;
}

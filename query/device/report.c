#include "query/device/report.h"

#include "query/device/files.h"
#include "query/device/host.h"
#include "util/memory.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LARGEST_RECORD_BYTES                                                                       \
	(sizeof(struct gputop_device_record) +                                                     \
	 GPUTOP_DEVICE_RECORD_TEXTS * GPUTOP_DEVICE_TEXT_BYTES)
#define RECORD(kind, ...)                                                                          \
	(&(struct gputop_device_record){ .header.type = GPUTOP_DEVICE_RECORD_##kind, __VA_ARGS__ })
#define TEXTS(...) ((const char *[GPUTOP_DEVICE_RECORD_TEXTS]){ __VA_ARGS__ })

int
gputop_problem_set(struct gputop_problem *problem, int code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(problem->text, sizeof(problem->text), format, arguments);
	va_end(arguments);
	return code;
}

const struct gputop_gpu *
gputop_machine_find(const struct gputop_machine *machine, const char *key)
{
	for (size_t i = 0; i < machine->gpu_count; i++)
		if (strcmp(machine->gpus[i].key, key) == 0)
			return &machine->gpus[i];
	return NULL;
}

bool
gputop_machine_may_touch(const struct gputop_machine *machine, const char *key)
{
	const struct gputop_gpu *gpu = gputop_machine_find(machine, key);

	return !gpu || !gpu->leave_alone;
}

bool
gputop_reading_is_possible(const struct gputop_reading *reading)
{
	/* Well past any real device, and short of 255, 511, 65535 and the like. */
	static const struct {
		double least, most;
	} bounds[GPUTOP_READING_KIND_COUNT] = {
		[GPUTOP_READING_FREQUENCY] = { 0, 30000 },
		[GPUTOP_READING_TEMPERATURE] = { -100, 200 },
		[GPUTOP_READING_POWER] = { 0, 10000 },
		[GPUTOP_READING_MEMORY_TOTAL] = { 0, 0x1p50 },
		[GPUTOP_READING_MEMORY_USED] = { 0, 0x1p50 },
		[GPUTOP_READING_FAN] = { 0, 30000 },
		[GPUTOP_READING_SUPPLY] = { -0x1p53, 0x1p53 },
		[GPUTOP_READING_OTHER] = { -0x1p53, 0x1p53 },
		[GPUTOP_READING_COUNTER] = { 0, INFINITY },
	};
	double value = reading->value;

	if (reading->kind == GPUTOP_READING_BUSY || reading->kind == GPUTOP_READING_THROTTLE ||
	    (reading->unit && strcmp(reading->unit, "%") == 0))
		return gputop_is_possible_pct(value);
	return value >= bounds[reading->kind].least && value <= bounds[reading->kind].most;
}

unsigned char *
gputop_report_reserve(struct gputop_report *report, size_t size)
{
	if (report->size + size > report->capacity) {
		report->capacity = 2 * (report->size + size);
		report->bytes = gputop_realloc(report->bytes, report->capacity, 1);
	}
	return report->bytes + report->size;
}

static void
add(struct gputop_report *report, struct gputop_device_record *record, const char *const *texts)
{
	unsigned char *bytes;
	size_t size = sizeof(*record);

	if (report->size > GPUTOP_DEVICE_ANSWER_BYTES - 2 * LARGEST_RECORD_BYTES &&
	    record->header.type != GPUTOP_DEVICE_RECORD_END)
		return;
	bytes = gputop_report_reserve(report, LARGEST_RECORD_BYTES);
	for (size_t i = 0; i < GPUTOP_DEVICE_RECORD_TEXTS; i++) {
		const char *text = texts[i] ? texts[i] : "";
		size_t length = strnlen(text, GPUTOP_DEVICE_TEXT_BYTES - 1);

		memcpy(bytes + size, text, length);
		bytes[size + length] = '\0';
		size += length + 1;
	}
	record->header.size = GPUTOP_RECORD_SIZE(size);
	memset(bytes + size, 0, record->header.size - size);
	memcpy(bytes, record, sizeof(*record));
	report->size += record->header.size;
}

void
gputop_report_begin(struct gputop_report *report, uint32_t number,
		    const struct gputop_backend *backend, const char *key, const char *problem)
{
	add(report,
	    RECORD(SOURCE, .header.value = number,
		   .source = { backend->rank, backend->process_rank, backend->vendor_id }),
	    TEXTS(backend->name, problem, key));
}

void
gputop_report_unread_device(struct gputop_report *report, const char *key,
			    enum gputop_device_state state, const char *why)
{
	add(report, RECORD(DEVICE, .header.value = state), TEXTS(key, why));
}

void
gputop_report_device(struct gputop_report *report, const char *key, enum gputop_device_state state)
{
	gputop_report_unread_device(report, key, state, NULL);
}

void
gputop_report_info(struct gputop_report *report, const char *key, const char *format, ...)
{
	char value[GPUTOP_DEVICE_TEXT_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(value, sizeof(value), format, arguments);
	va_end(arguments);
	if (*value)
		add(report, RECORD(INFO), TEXTS(key, value));
}

void
gputop_report_reading(struct gputop_report *report, const struct gputop_reading *reading)
{
	struct gputop_reading checked = *reading;
	struct gputop_problem problem;

	if (report->facts_only)
		return;
	if (!isnan(reading->value) && !gputop_reading_is_possible(reading)) {
		gputop_problem_set(&problem, 0,
				   "The driver gave %g, which cannot be true. The kernel's log "
				   "(dmesg) may say why.",
				   reading->value);
		checked.value = NAN;
		checked.problem = problem.text;
		reading = &checked;
	}
	add(report,
	    RECORD(READING, .header.value = reading->kind,
		   .reading = { reading->value, reading->maximum > 0 ? reading->maximum : NAN,
				reading->is_amount ? GPUTOP_AGGREGATE_SUM
						   : GPUTOP_AGGREGATE_MEAN }),
	    TEXTS(reading->label, reading->unit, reading->description, reading->problem));
}

void
gputop_report_process(struct gputop_report *report, const struct gputop_process_use *use)
{
	struct gputop_host_process host;

	/* The sampler's own processes hold the GPU open only to read it. */
	if (use->pid <= 0 || (!*report->sysroot && getpgid(use->pid) == getpgrp()))
		return;
	/* The baseline's look starts the CPU's rate. */
	gputop_host_look_up(report->sysroot, use->pid, &host);
	if (!report->facts_only)
		add(report,
		    RECORD(PROCESS, .header.value = (uint32_t)use->pid,
			   .process = { use->busy_pct, use->memory_bytes, use->shared_bytes,
					use->shares_client, host.cpu_pct, host.resident_bytes }),
		    TEXTS(host.command, use->engines, host.user));
}

void
gputop_report_set(struct gputop_report *report, const char *name, const char *description)
{
	add(report, RECORD(SET), TEXTS(name, description));
}

void
gputop_report_set_state(struct gputop_report *report, const char *name, const char *problem)
{
	if (!report->facts_only)
		add(report, RECORD(SET_STATE), TEXTS(name, problem));
}

void
gputop_report_notice(struct gputop_report *report, const char *format, ...)
{
	char text[GPUTOP_DEVICE_TEXT_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	add(report, RECORD(NOTICE), TEXTS(text));
}

void
gputop_report_end(struct gputop_report *report)
{
	add(report, RECORD(END), TEXTS(NULL));
}

void
gputop_report_round(struct gputop_report *report, int64_t time_ns, uint32_t late)
{
	add(report, RECORD(ROUND, .header.value = late, .time_ns = time_ns), TEXTS(NULL));
}

int
gputop_report_flush(struct gputop_report *report, int fd)
{
	size_t size = report->size;

	report->size = 0;
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, report->bytes + done, size - done);

		if (written < 0 && errno != EINTR)
			return -errno;
		done += written > 0 ? (size_t)written : 0;
	}
	return 0;
}

const struct gputop_device_record *
gputop_report_next(const struct gputop_report *report, const struct gputop_device_record *record)
{
	size_t at = record ? (size_t)((const unsigned char *)record - report->bytes) +
				     record->header.size
			   : 0;

	if (report->size - at <= sizeof(*record))
		return NULL;
	record = (const void *)(report->bytes + at);
	return gputop_device_record_fits(record, report->size - at) ? record : NULL;
}

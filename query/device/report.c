#include "query/device/report.h"

#include "query/device/files.h"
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

bool
gputop_machine_may_touch(const struct gputop_machine *machine, const char *key)
{
	for (size_t i = 0; i < machine->gpu_count; i++)
		if (strcmp(machine->gpus[i].key, key) == 0)
			return !machine->gpus[i].leave_alone;
	return true;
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
	if (report->facts_only)
		return;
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
	char command[GPUTOP_DEVICE_TEXT_BYTES];
	ssize_t length;

	/* The sampler's own processes hold the GPU open only to read it. */
	if (report->facts_only || use->pid <= 0 ||
	    (!*report->sysroot && getpgid(use->pid) == getpgrp()))
		return;
	length = gputop_read_text(command, sizeof(command), "%s/proc/%d/cmdline", report->sysroot,
				  use->pid);
	if (length <= 0)
		gputop_read_text(command, sizeof(command), "%s/proc/%d/comm", report->sysroot,
				 use->pid);
	for (ssize_t i = 0; i < length; i++)
		if (!command[i])
			command[i] = ' ';
	add(report,
	    RECORD(PROCESS, .header.value = (uint32_t)use->pid,
		   .process = { use->busy_pct, use->memory_bytes, use->shared_bytes,
				use->shares_client }),
	    TEXTS(command, use->engines));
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

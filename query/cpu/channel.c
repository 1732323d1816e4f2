#include "query/cpu/channel.h"

#include "query/cpu/proc.h"
#include "util/clock.h"

#include <string.h>

/* A mapping is announced after the samples that fall in it, by up to this long. */
#define MAPPING_DELAY_NS (120 * GPUTOP_NS_PER_MS)
#define TYPICAL_SAMPLE_BYTES 4096

static struct gputop_cpu_event
event_at(const struct gputop_cpu_reader *reader, int64_t time_ns, enum gputop_cpu_event_type type)
{
	return (struct gputop_cpu_event){ time_ns, type, reader->pid, reader->tid };
}

static void
add_usage(struct gputop_cpu_reader *reader, int64_t time_ns, struct gputop_cpu_usage usage)
{
	struct gputop_cpu_event event = event_at(reader, time_ns, GPUTOP_CPU_EVENT_USAGE);

	event.usage = usage;
	gputop_cpu_events_add(reader->events, event);
}

static void
read_timer(struct gputop_cpu_reader *reader, const struct gputop_record *header)
{
	const struct gputop_cpu_usage_record *record = (const void *)header;

	if (reader->interval_us || reader->ignores_timer || !header->value)
		return;
	reader->interval_us = header->value;
	reader->opened_ns = reader->thread_begun_ns = record->time_ns;
	reader->needs_name = true;
	gputop_cpu_events_add(reader->events,
			      event_at(reader, record->time_ns, GPUTOP_CPU_EVENT_START));
	add_usage(reader, record->time_ns, record->usage);
}

/* Once a thread has ended, its id may be another's. */
static void
add_exit(struct gputop_cpu_reader *reader, int64_t time_ns)
{
	struct gputop_cpu_event event = event_at(reader, time_ns, GPUTOP_CPU_EVENT_EXIT);

	event.tid = reader->thread_ended ? 0 : event.tid;
	gputop_cpu_events_add(reader->events, event);
}

/* The start comes first, or the process would seem to have ended. */
static void
change_thread(struct gputop_cpu_reader *reader, int64_t time_ns, int32_t tid)
{
	gputop_cpu_events_add(
		reader->events,
		(struct gputop_cpu_event){ time_ns, GPUTOP_CPU_EVENT_START, reader->pid, tid });
	add_exit(reader, time_ns);
	reader->tid = tid;
	reader->thread_begun_ns = time_ns;
	reader->needs_name = true;
	reader->thread_ended = false;
}

static void
read_next_thread(struct gputop_cpu_reader *reader, const struct gputop_record *header)
{
	const struct gputop_cpu_usage_record *record = (const void *)header;

	if (!reader->interval_us)
		return;
	change_thread(reader, record->time_ns, (int32_t)header->value);
	add_usage(reader, record->time_ns, record->usage);
}

/* Returns the text that begins at `offset` in the record, or NULL if it does not end there. */
static const char *
text_at(const struct gputop_record *header, size_t offset)
{
	const char *text = (const char *)header + offset;

	return offset < header->size && memchr(text, '\0', header->size - offset) ? text : NULL;
}

static void
read_kind(struct gputop_cpu_reader *reader, const struct gputop_record *header)
{
	const char *domain = text_at(header, sizeof(struct gputop_cpu_text_record));
	const char *name =
		domain ? text_at(header, sizeof(struct gputop_cpu_text_record) + strlen(domain) + 1)
		       : NULL;

	if (name && header->value == reader->kind_count &&
	    reader->kind_count < GPUTOP_CPU_MAX_THREAD_KINDS)
		reader->kinds[reader->kind_count++] = reader->add_kind(
			reader->data, domain, name, header->type == GPUTOP_CPU_FRAME_KIND);
}

static void
read_text(struct gputop_cpu_reader *reader, const struct gputop_record *header)
{
	const struct gputop_cpu_text_record *record = (const void *)header;
	struct gputop_cpu_event event = event_at(reader, record->time_ns, GPUTOP_CPU_EVENT_NAME);

	if (!text_at(header, sizeof(*record)))
		return;
	if (header->type == GPUTOP_CPU_NAME) {
		gputop_cpu_events_add_text(reader->events, event, record->text,
					   GPUTOP_CPU_TEXT_BYTES);
	} else if (reader->interval_us) {
		event.time_ns -= MAPPING_DELAY_NS;
		if (event.time_ns < reader->opened_ns)
			event.time_ns = reader->opened_ns;
		gputop_proc_add_mapping(reader->events, event, record->text);
	}
}

static void
read_sample(struct gputop_cpu_reader *reader, const struct gputop_record *header)
{
	const struct gputop_cpu_sample_record *record = (const void *)header;

	if (!reader->interval_us)
		return;
	if (record->tid != reader->tid)
		change_thread(reader, record->time_ns, (int32_t)record->tid);

	struct gputop_cpu_event event = event_at(reader, record->time_ns, GPUTOP_CPU_EVENT_SAMPLE);
	reader->has_new_samples = true;
	reader->needs_name = false;
	add_usage(reader, record->time_ns, record->usage);
	event.sample.weight_ns = header->value;
	gputop_cpu_events_add_sample(reader->events, event, record->registers, record->stack,
				     header->size - sizeof(*record));
}

static void
read_end(struct gputop_cpu_reader *reader, const struct gputop_record *header)
{
	const struct gputop_cpu_usage_record *record = (const void *)header;

	if (!reader->interval_us)
		return;
	reader->thread_ended = true;
	reader->needs_name = false;
	add_usage(reader, record->time_ns, record->usage);
	gputop_cpu_events_add(reader->events, event_at(reader, record->time_ns,
						       header->type == GPUTOP_CPU_THREAD_END
							       ? GPUTOP_CPU_EVENT_THREAD_END
							       : GPUTOP_CPU_EVENT_PROCESS_END));
}

static void read_mark(struct gputop_cpu_reader *reader, const struct gputop_record *header);

#define TEXT sizeof(struct gputop_cpu_text_record)
#define USAGE sizeof(struct gputop_cpu_usage_record)
#define MARK sizeof(struct gputop_cpu_mark_record)
#define KEYED sizeof(struct gputop_cpu_keyed_record)

static const struct {
	size_t min_size;
	void (*read)(struct gputop_cpu_reader *reader, const struct gputop_record *header);
	enum gputop_cpu_event_type mark;
} types[] = {
	[GPUTOP_CPU_TIMER] = { USAGE, read_timer },
	[GPUTOP_CPU_TASK_KIND] = { TEXT, read_kind },
	[GPUTOP_CPU_FRAME_KIND] = { TEXT, read_kind },
	[GPUTOP_CPU_NAME] = { TEXT, read_text },
	[GPUTOP_CPU_MAPPING] = { TEXT, read_text },
	[GPUTOP_CPU_SAMPLE] = { sizeof(struct gputop_cpu_sample_record), read_sample },
	[GPUTOP_CPU_THREAD_END] = { USAGE, read_end },
	[GPUTOP_CPU_PROCESS_END] = { USAGE, read_end },
	[GPUTOP_CPU_TASK_BEGIN] = { MARK, read_mark, GPUTOP_CPU_EVENT_TASK_BEGIN },
	[GPUTOP_CPU_TASK_END] = { MARK, read_mark, GPUTOP_CPU_EVENT_TASK_END },
	[GPUTOP_CPU_OPEN] = { KEYED, read_mark, GPUTOP_CPU_EVENT_OPEN },
	[GPUTOP_CPU_CLOSE] = { KEYED, read_mark, GPUTOP_CPU_EVENT_CLOSE },
	[GPUTOP_CPU_STRETCH] = { KEYED, read_mark, GPUTOP_CPU_EVENT_STRETCH },
	[GPUTOP_CPU_PAUSE] = { MARK, read_mark, GPUTOP_CPU_EVENT_PAUSE },
	[GPUTOP_CPU_RESUME] = { MARK, read_mark, GPUTOP_CPU_EVENT_RESUME },
	[GPUTOP_CPU_NEXT_THREAD] = { USAGE, read_next_thread },
};

static void
read_mark(struct gputop_cpu_reader *reader, const struct gputop_record *header)
{
	const struct gputop_cpu_mark_record *record = (const void *)header;
	struct gputop_cpu_event event = event_at(reader, record->time_ns, types[header->type].mark);

	if (!reader->first_mark_ns)
		reader->first_mark_ns = record->time_ns;
	event.task.kind =
		header->value < reader->kind_count ? reader->kinds[header->value] : UINT32_MAX;
	if (header->size >= KEYED)
		event.task.key = ((const struct gputop_cpu_keyed_record *)header)->key;
	gputop_cpu_events_add(reader->events, event);
}

void
gputop_cpu_reader_record(const struct gputop_record *record, void *data)
{
	struct gputop_cpu_reader *reader = data;

	if (record->type >= GPUTOP_COUNT(types) || !types[record->type].read ||
	    record->size < types[record->type].min_size)
		return;

	/* An event from the future would wait in line for ever. */
	int64_t time_ns = ((const struct gputop_cpu_mark_record *)record)->time_ns;
	if (time_ns >= 0 && time_ns <= gputop_now_ns())
		types[record->type].read(reader, record);
}

void
gputop_cpu_reader_end_batch(struct gputop_cpu_reader *reader, int64_t lost_bytes)
{
	if (!reader->ignores_timer || reader->kind_count)
		reader->events->lost +=
			lost_bytes / (reader->interval_us ? TYPICAL_SAMPLE_BYTES : (int64_t)MARK);
	if (lost_bytes && reader->first_mark_ns)
		gputop_cpu_events_add(reader->events, event_at(reader, reader->first_mark_ns - 1,
							       GPUTOP_CPU_EVENT_TASKS_LOST));
	reader->has_new_samples = false;
	reader->first_mark_ns = 0;
}

void
gputop_cpu_reader_close(struct gputop_cpu_reader *reader)
{
	if (reader->interval_us)
		add_exit(reader, gputop_now_ns());
}

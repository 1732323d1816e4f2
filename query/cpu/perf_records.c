#include "query/cpu/perf_records.h"

#include "util/clock.h"

#include <asm/perf_regs.h>
#include <string.h>
#include <time.h>

/* The DWARF number of each register that we ask for, in the kernel's order. */
#ifdef __aarch64__
#define REGISTER_MASK ((UINT64_C(1) << PERF_REG_ARM64_MAX) - 1)
#define DWARF_NUMBER(index) (index)
#else
#define REGISTER_MASK                                                                              \
	(((UINT64_C(1) << (PERF_REG_X86_IP + 1)) - 1) | UINT64_C(0xff) << PERF_REG_X86_R8)
static const uint8_t dwarf_numbers[GPUTOP_CPU_REGISTERS] = {
	0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15,
};
#define DWARF_NUMBER(index) dwarf_numbers[index]
#endif

/* It opens a sample, and ends every other record. */
struct identity {
	uint32_t pid, tid;
	uint64_t time_ns;
};

struct sample {
	struct identity identity;
	uint64_t abi;
	/* The rest is absent without an ABI. After the stack comes how much of it is filled. */
	uint64_t registers[GPUTOP_CPU_REGISTERS];
	uint64_t stack_bytes;
	uint64_t stack[];
};

struct task {
	uint32_t pid, parent_pid, tid, parent_tid;
};

struct name {
	uint32_t pid, tid;
	char text[];
};

struct mapping {
	uint32_t pid, tid;
	uint64_t address, size, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

struct loss {
	uint64_t id, count;
};

struct perf_event_attr
gputop_perf_sampling_attributes(int64_t interval_ns, bool with_kernel)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(struct perf_event_attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = (uint64_t)interval_ns,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_STACK_USER,
		.sample_regs_user = REGISTER_MASK,
		.sample_stack_user = GPUTOP_CPU_STACK_BYTES,
		.disabled = 1,
		.inherit = 1,
		.exclude_kernel = !with_kernel,
		.exclude_hv = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.context_switch = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

static struct gputop_cpu_event
event_of(const struct identity *identity, enum gputop_cpu_event_type type)
{
	return (struct gputop_cpu_event){ (int64_t)identity->time_ns, type, (int32_t)identity->pid,
					  (int32_t)identity->tid };
}

static void
decode_sample(const struct perf_event_header *record, uint32_t interval_ns,
	      struct gputop_cpu_events *events)
{
	const struct sample *sample = (const void *)(record + 1);
	struct gputop_cpu_event event = event_of(&sample->identity, GPUTOP_CPU_EVENT_SAMPLE);
	uint64_t registers[GPUTOP_CPU_REGISTERS];
	size_t filled = 0;

	event.sample.weight_ns = interval_ns;
	event.sample.in_kernel =
		(record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	if (sample->abi == PERF_SAMPLE_REGS_ABI_NONE) {
		gputop_cpu_events_add_sample(events, event, NULL, NULL, 0);
		return;
	}
	for (size_t i = 0; i < GPUTOP_CPU_REGISTERS; i++)
		registers[DWARF_NUMBER(i)] = sample->registers[i];
	if (sample->abi == PERF_SAMPLE_REGS_ABI_64 && sample->stack_bytes)
		filled = sample->stack[sample->stack_bytes / sizeof(uint64_t)];
	gputop_cpu_events_add_sample(events, event, registers, sample->stack, filled);
}

static void
decode_task(const struct task *task, struct gputop_cpu_event event,
	    struct gputop_cpu_events *events)
{
	event.pid = (int32_t)task->pid;
	event.tid = (int32_t)task->tid;
	event.parent.pid = (int32_t)task->parent_pid;
	event.parent.tid = (int32_t)task->parent_tid;
	gputop_cpu_events_add(events, event);
}

static void
decode_name(const struct perf_event_header *record, const struct identity *identity,
	    struct gputop_cpu_events *events)
{
	const struct name *name = (const void *)(record + 1);
	struct gputop_cpu_event event = event_of(identity, GPUTOP_CPU_EVENT_NAME);

	if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
		gputop_cpu_events_add(events, event_of(identity, GPUTOP_CPU_EVENT_EXEC));
		/* The first exec turns the event on, so no switch record says this. */
		gputop_cpu_events_add(events, event_of(identity, GPUTOP_CPU_EVENT_RUN));
	}
	event.tid = (int32_t)name->tid;
	gputop_cpu_events_add_text(events, event, name->text, GPUTOP_CPU_TEXT_BYTES);
}

static void
decode_mapping(const struct perf_event_header *record, const struct identity *identity,
	       struct gputop_cpu_events *events)
{
	const struct mapping *mapping = (const void *)(record + 1);
	struct gputop_cpu_mapping place = { mapping->address, mapping->address + mapping->size,
					    mapping->offset, mapping->inode };

	gputop_cpu_events_add_mapping(events, event_of(identity, GPUTOP_CPU_EVENT_MAP), &place,
				      mapping->path, record->size);
}

static enum gputop_cpu_event_type
switch_type(uint16_t misc)
{
	if (!(misc & PERF_RECORD_MISC_SWITCH_OUT))
		return GPUTOP_CPU_EVENT_RUN;
	return misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? GPUTOP_CPU_EVENT_PREEMPT
							  : GPUTOP_CPU_EVENT_BLOCK;
}

void
gputop_perf_decode(const struct perf_event_header *record, uint32_t interval_ns,
		   struct gputop_cpu_events *events)
{
	const void *body = record + 1;
	const struct identity *identity =
		(const void *)((const char *)record + record->size - sizeof(*identity));

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		decode_sample(record, interval_ns, events);
		break;
	case PERF_RECORD_SWITCH:
		gputop_cpu_events_add(events, event_of(identity, switch_type(record->misc)));
		break;
	case PERF_RECORD_FORK:
		decode_task(body, event_of(identity, GPUTOP_CPU_EVENT_START), events);
		break;
	case PERF_RECORD_EXIT:
		decode_task(body, event_of(identity, GPUTOP_CPU_EVENT_EXIT), events);
		break;
	case PERF_RECORD_COMM:
		decode_name(record, identity, events);
		break;
	case PERF_RECORD_MMAP2:
		decode_mapping(record, identity, events);
		break;
	case PERF_RECORD_LOST:
		events->lost += (int64_t)((const struct loss *)body)->count;
		break;
	default:
		break;
	}
}

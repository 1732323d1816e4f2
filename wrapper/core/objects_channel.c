#include "protocol/channel.h"
#include "protocol/channel_map.h"
#include "util/clock.h"
#include "util/log.h"
#include "wrapper/core/objects_board.h"
#include "wrapper/core/settings.h"

#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define GROUP_TEXT_BYTES GPUTOP_OBJECT_TEXT_BYTES
#define GROUPS_BYTES (GPUTOP_MAX_OBJECT_GROUPS * (24 + 3 * GROUP_TEXT_BYTES))
#define BLOCK_BYTES 16384U
/* The viewer unwinds each stack, so they are rationed: a few at once, then 50 a second. */
#define STACK_INTERVAL_NS (20 * GPUTOP_NS_PER_MS)
#define STACK_BURST 12
/* A context's start and end check in too, so a viewer may have had no time to beat since. */
#define VIEWER_PATIENCE_NS (900 * GPUTOP_NS_PER_MS)

static struct {
	struct gputop_channel channel;
	struct gputop_object_board *board;
	bool is_inherited, has_failed, is_blank;
	uint16_t last_stack;
	int64_t stacks_paid_ns, has_viewer_until_ns;
	uint32_t source_bytes;
	union {
		struct gputop_record header;
		struct gputop_object_group_record group;
		struct gputop_object_source_record source;
		struct gputop_object_stack_record stack;
		struct gputop_object_census_record census;
		char bytes[BLOCK_BYTES];
	} record;
} output;

static void
find_board(void)
{
	struct gputop_channel *channel = &output.channel;
	void *board = channel->catalog + channel->layout.catalog_bytes - GPUTOP_OBJECT_BOARD_BYTES;

	output.board = board;
	output.is_blank = true;
}

/* If the program has closed our descriptor, this moves the channel to new memory. */
static void
offer(void)
{
	ino_t inode = output.channel.inode;
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (gputop_channel_offer(&output.channel, gputop_settings()->socket) == 0)
		output.has_viewer_until_ns = gputop_now_ns() + VIEWER_PATIENCE_NS;
	if (output.channel.inode != inode)
		find_board();
	pthread_setcancelstate(cancel_state, NULL);
}

static void
copy_description(const struct gputop_record *record, void *channel)
{
	gputop_channel_describe(channel, record);
}

/* Makes the channel, if this process has none of its own yet. */
static bool
open_channel(void)
{
	if (output.board || output.has_failed)
		return output.board;

	const struct gputop_channel_layout layout = {
		.kind = GPUTOP_CHANNEL_OBJECTS,
		.catalog_bytes =
			GROUPS_BYTES + GPUTOP_OBJECT_BOARD_BYTES +
			(gputop_settings()->shader_source ? GPUTOP_SHADER_SOURCE_BYTES : 0),
		.ring_bytes = 32 * BLOCK_BYTES,
		.block_bytes = BLOCK_BYTES,
	};
	struct gputop_channel own;

	/* The frames' channel has failed alike, and has said why. */
	output.has_failed = gputop_channel_create(&own, &layout, 0) < 0;
	if (output.has_failed)
		return false;
	if (output.is_inherited) {
		gputop_records_each(output.channel.catalog, output.channel.catalog_position,
				    copy_description, &own);
		gputop_channel_release(&output.channel);
	}
	output.channel = own;
	output.is_inherited = false;
	find_board();
	offer();
	return true;
}

struct gputop_object_board *
gputop_objects_board(void)
{
	if (output.is_inherited)
		open_channel();
	return output.board;
}

bool
gputop_objects_take_blank_board(void)
{
	bool is_blank = output.is_blank;

	output.is_blank = false;
	return is_blank;
}

void
gputop_objects_forked(void)
{
	output.is_inherited |= output.board != NULL;
	output.board = NULL;
}

void
gputop_objects_check_in(void)
{
	if (!output.board)
		open_channel();
	else if (gputop_channel_is_watched(&output.channel))
		output.has_viewer_until_ns = gputop_now_ns() + VIEWER_PATIENCE_NS;
	else if (gputop_now_ns() >= output.has_viewer_until_ns)
		offer();
}

static void
append_text(const char *text, size_t most_bytes)
{
	char *end = output.record.bytes + output.record.header.size;

	end = mempcpy(end, text, strnlen(text, most_bytes));
	memset(end, 0, 8);
	output.record.header.size = (uint16_t)(end + 1 - output.record.bytes);
}

static void
describe(void)
{
	output.record.header.size = GPUTOP_RECORD_SIZE(output.record.header.size);
	if (open_channel())
		gputop_channel_describe(&output.channel, &output.record.header);
}

void
gputop_objects_describe_group(uint16_t group, enum gputop_object_kind kind, bool is_placed,
			      const char *const texts[3])
{
	output.record.group = (struct gputop_object_group_record){
		{ GPUTOP_OBJECT_RECORD_GROUP, sizeof(output.record.group), group }, kind, is_placed
	};
	for (int i = 0; i < 3; i++)
		append_text(texts[i], GROUP_TEXT_BYTES - 1);
	describe();
}

static void
describe_source(uint32_t piece, uint64_t hash, uint64_t part, const char *stage, const char *text)
{
	output.record.source = (struct gputop_object_source_record){
		{ GPUTOP_OBJECT_RECORD_SOURCE, sizeof(output.record.source), piece }, hash, part
	};
	append_text(stage, GPUTOP_OBJECT_LABEL_BYTES - 1);
	append_text(text, GPUTOP_SOURCE_PIECE_BYTES);
	describe();
}

/* A stage is sent whole or not at all, and never into the groups' room. */
static bool
reserve_source(size_t length)
{
	static bool has_explained;
	size_t bytes =
		length + (length / GPUTOP_SOURCE_PIECE_BYTES + 1) * 2 * GPUTOP_OBJECT_LABEL_BYTES;

	if (!gputop_settings()->shader_source)
		return false;
	if (bytes <= GPUTOP_SHADER_SOURCE_BYTES - output.source_bytes) {
		output.source_bytes += (uint32_t)bytes;
		return true;
	}
	if (!has_explained)
		gputop_log("the program has over %u MiB of shader source; the rest is not kept",
			   GPUTOP_SHADER_SOURCE_BYTES >> 20);
	has_explained = true;
	return false;
}

bool
gputop_ledger_send_source(uint64_t hash, const char *stage, const char *text)
{
	size_t length = strlen(text);

	if (!reserve_source(length))
		return false;
	for (uint32_t piece = 0; piece * GPUTOP_SOURCE_PIECE_BYTES < length; piece++)
		describe_source(piece, hash, 0, stage, text + piece * GPUTOP_SOURCE_PIECE_BYTES);
	return true;
}

void
gputop_ledger_share_source(uint64_t hash, uint64_t part)
{
	if (reserve_source(0))
		describe_source(0, hash, part, "", "");
}

struct gputop_object_census_record *
gputop_objects_begin_census(uint16_t groups)
{
	size_t size = sizeof(output.record.census) + groups * sizeof(struct gputop_group_figures);

	if (size > BLOCK_BYTES || !gputop_objects_board())
		return NULL;
	output.record.header =
		(struct gputop_record){ GPUTOP_OBJECT_RECORD_CENSUS, (uint16_t)size, groups };
	return &output.record.census;
}

void
gputop_objects_send_census(void)
{
	gputop_ring_write(&output.channel.ring, &output.record.header);
}

/* Returns false where the viewer cannot unwind. */
static bool
copy_registers(uint64_t *registers, const mcontext_t *machine)
{
	memset(registers, 0, GPUTOP_CPU_REGISTERS * sizeof(*registers));
#if defined(__x86_64__)
	registers[GPUTOP_CPU_FP] = (uint64_t)machine->gregs[REG_RBP];
	registers[GPUTOP_CPU_SP] = (uint64_t)machine->gregs[REG_RSP];
	registers[GPUTOP_CPU_PC] = (uint64_t)machine->gregs[REG_RIP];
#elif defined(__aarch64__)
	registers[GPUTOP_CPU_FP] = machine->regs[GPUTOP_CPU_FP];
	registers[GPUTOP_CPU_SP] = machine->sp;
	registers[GPUTOP_CPU_PC] = machine->pc;
#else
	(void)machine;
#endif
	return registers[GPUTOP_CPU_PC] != 0;
}

/*
 * The stack's end is not known, so the kernel reads it, and stops at the first page that fails.
 * It goes by way of our own file, since a sandbox can end a program for a process_vm_readv().
 * AddressSanitizer's pwrite() would end the program too, for reading across its stack frames.
 */
static size_t
copy_stack(void *copy, uintptr_t address)
{
	const struct gputop_channel *channel = &output.channel;
	size_t scratch =
		channel->layout.catalog_bytes - GPUTOP_OBJECT_BOARD_BYTES - GPUTOP_CPU_STACK_BYTES;
	ssize_t size = 0;

	if (channel->catalog_position <= scratch && gputop_channel_has_descriptor(channel))
		size = syscall(SYS_pwrite64, channel->fd, address, (size_t)GPUTOP_CPU_STACK_BYTES,
			       GPUTOP_CHANNEL_HEADER_BYTES + scratch);
	size = size > 0 ? size / 8 * 8 : 0;
	memcpy(copy, channel->catalog + scratch, (size_t)size);
	return (size_t)size;
}

uint16_t
gputop_objects_send_stack(uint16_t group, int64_t now_ns)
{
	struct gputop_object_stack_record *record = &output.record.stack;
	ucontext_t context;

	if (!gputop_objects_board() ||
	    output.stacks_paid_ns > now_ns + STACK_BURST * STACK_INTERVAL_NS)
		return 0;
	output.stacks_paid_ns = (output.stacks_paid_ns > now_ns ? output.stacks_paid_ns : now_ns) +
				STACK_INTERVAL_NS;
	if (getcontext(&context) < 0 || !copy_registers(record->registers, &context.uc_mcontext))
		return 0;

	size_t size = copy_stack(record->stack, (uintptr_t)record->registers[GPUTOP_CPU_SP]);
	output.last_stack = output.last_stack % UINT16_MAX + 1;
	record->header =
		(struct gputop_record){ GPUTOP_OBJECT_RECORD_STACK,
					(uint16_t)(sizeof(*record) + size), output.last_stack };
	record->group = group;
	record->reserved = 0;
	gputop_ring_write(&output.channel.ring, &record->header);
	return output.last_stack;
}

void
gputop_objects_send_fate(uint16_t number, uint16_t group, bool is_freed, uint64_t frames)
{
	struct gputop_object_fate_record record = {
		{ GPUTOP_OBJECT_RECORD_FATE, sizeof(record), number }, group, is_freed, frames
	};

	if (gputop_objects_board())
		gputop_ring_write(&output.channel.ring, &record.header);
}

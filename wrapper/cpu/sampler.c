/*
 * The signal handler calls the kernel through syscall(): that is no cancellation point, and no
 * sanitizer or preloaded library intercepts it.
 */
#include "wrapper/cpu/sampler.h"

#include "util/clock.h"
#include "wrapper/cpu/signal.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define RING_BYTES (2U << 20)
#define PIECE_BYTES 4096U /* no page is smaller */
#define MAX_LINE_BYTES 4096U
#define MAX_SPARES 32U

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

/* A process that ends soon is gone before gputop can read its mappings. */
static atomic_bool sent_mappings;

/* Making a sampler and its channel costs more than a short thread's whole life. */
static struct gputop_cpu_sampler *_Atomic spares[MAX_SPARES];

static struct gputop_cpu_sampler *
take_spare(void)
{
	struct gputop_cpu_sampler *sampler = NULL;

	for (size_t i = 0; i < MAX_SPARES && !sampler; i++)
		sampler = spares[i] ? atomic_exchange(&spares[i], NULL) : NULL;
	return sampler;
}

struct gputop_cpu_sampler *
gputop_sampler_new(void)
{
	struct gputop_cpu_sampler *spare = take_spare();

	if (spare)
		return spare;

	size_t guard = (size_t)getpagesize();
	char *memory = mmap(NULL, guard + sizeof(struct gputop_cpu_sampler), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return NULL;
	mprotect(memory, guard, PROT_NONE);
	return (struct gputop_cpu_sampler *)(void *)(memory + guard);
}

static void
destroy(struct gputop_cpu_sampler *sampler, bool inherited)
{
	size_t guard = (size_t)getpagesize();

	gputop_link_close(&sampler->link, inherited);
	munmap((char *)sampler - guard, guard + sizeof(*sampler));
}

void
gputop_sampler_free(struct gputop_cpu_sampler *sampler)
{
	/* A channel that no viewer has taken still holds one of the program's descriptors. */
	for (size_t i = 0; i < MAX_SPARES && sampler->link.next_offer_ns == INT64_MAX; i++) {
		struct gputop_cpu_sampler *empty = NULL;

		if (!spares[i] && atomic_compare_exchange_strong(&spares[i], &empty, sampler))
			return;
	}
	destroy(sampler, false);
}

bool
gputop_sampler_leave(struct gputop_cpu_sampler *sampler)
{
	stack_t before;

	if (!sampler->lent_stack)
		return true;
	sampler->lent_stack = false;
	if (sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, &before) < 0)
		return false;
	if (before.ss_sp != sampler->signal_stack)
		sigaltstack(&before, NULL);
	return true;
}

static struct gputop_cpu_usage
read_usage(void)
{
	struct rusage usage = { 0 };

	syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
	return (struct gputop_cpu_usage){ gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID),
					  (uint32_t)usage.ru_nvcsw, (uint32_t)usage.ru_nivcsw };
}

static void
send_text(struct gputop_cpu_sampler *sampler, uint16_t type, const char *text, int64_t now_ns)
{
	struct gputop_cpu_text_record *record = (void *)sampler->record;

	gputop_text_record_fill(record, type, 0, text, NULL, MAX_LINE_BYTES);
	record->time_ns = now_ns;
	gputop_link_write(&sampler->link, &record->header, now_ns);
}

static void
send_new_name(struct gputop_cpu_sampler *sampler, int64_t now_ns)
{
	char name[sizeof(sampler->name)] = "";

	if (syscall(SYS_prctl, PR_GET_NAME, name) < 0 || !strcmp(name, sampler->name))
		return;
	memcpy(sampler->name, name, sizeof(name));
	send_text(sampler, GPUTOP_CPU_NAME, name, now_ns);
}

static void
send_mappings(struct gputop_cpu_sampler *sampler, int64_t now_ns)
{
	char *line = (char *)sampler->record + 2 * MAX_LINE_BYTES, *input = line + MAX_LINE_BYTES;
	long fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC), count;
	size_t length = 0;

	if (fd < 0)
		return;
	while ((count = syscall(SYS_read, fd, input, MAX_LINE_BYTES / 2)) > 0) {
		for (long i = 0; i < count; i++) {
			if (input[i] != '\n') {
				line[length] = input[i];
				length += length < MAX_LINE_BYTES - 1;
				continue;
			}
			line[length] = '\0';
			length = 0;
			if (strstr(line, "xp ") || strstr(line, "xs "))
				send_text(sampler, GPUTOP_CPU_MAPPING, line, now_ns);
		}
	}
	syscall(SYS_close, fd);
}

static void
copy_registers(uint64_t *registers, const mcontext_t *machine)
{
#ifdef __aarch64__
	memcpy(registers, machine->regs, sizeof(machine->regs));
	registers[GPUTOP_CPU_SP] = machine->sp;
	registers[GPUTOP_CPU_PC] = machine->pc;
#else
	static const uint8_t order[GPUTOP_CPU_REGISTERS] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
	};

	for (size_t i = 0; i < GPUTOP_CPU_REGISTERS; i++)
		registers[i] = (uint64_t)machine->gregs[order[i]];
#endif
}

/* For a coroutine's stack, whose end is not known. A read stops at the first piece that fails. */
static size_t
copy_through_kernel(uint64_t *copy, uintptr_t address)
{
	struct iovec to = { copy, GPUTOP_CPU_STACK_BYTES };
	struct iovec from[GPUTOP_CPU_STACK_BYTES / PIECE_BYTES + 2];

	for (size_t i = 0; i < GPUTOP_COUNT(from); i++) {
		from[i] = (struct iovec){ (void *)address, PIECE_BYTES - address % PIECE_BYTES };
		address += from[i].iov_len;
	}

	long copied = syscall(SYS_process_vm_readv, getpid(), &to, 1, from, GPUTOP_COUNT(from), 0);
	return copied > 0 ? (size_t)copied / sizeof(*copy) : 0;
}

/* Returns the words copied. To AddressSanitizer, a memcpy() here would be an overflow. */
__attribute__((no_sanitize("address"))) static size_t
copy_stack(const struct gputop_cpu_sampler *sampler, uint64_t *copy, uintptr_t address)
{
	if (address < sampler->stack_low || address >= sampler->stack_high ||
	    address % sizeof(*copy))
		return copy_through_kernel(copy, address);

	size_t bytes = sampler->stack_high - address;
	size_t count =
		(bytes < GPUTOP_CPU_STACK_BYTES ? bytes : GPUTOP_CPU_STACK_BYTES) / sizeof(*copy);
	for (size_t i = 0; i < count; i++)
		copy[i] = ((const volatile uint64_t *)address)[i];
	return count;
}

void
gputop_sampler_sample(struct gputop_cpu_sampler *sampler, const ucontext_t *context)
{
	struct gputop_cpu_sample_record *record = (void *)sampler->record;
	struct gputop_cpu_usage usage = read_usage();
	int64_t now_ns = gputop_now_ns(), weight_ns = usage.cpu_ns - sampler->sampled_cpu_ns;

	send_new_name(sampler, now_ns);
	if (!atomic_exchange(&sent_mappings, true))
		send_mappings(sampler, now_ns);

	sampler->sampled_cpu_ns = usage.cpu_ns;
	record->time_ns = now_ns;
	record->usage = usage;
	record->tid = sampler->tid;
	copy_registers(record->registers, &context->uc_mcontext);

	size_t words = copy_stack(sampler, record->stack, record->registers[GPUTOP_CPU_SP]);
	record->header = (struct gputop_record){
		GPUTOP_CPU_SAMPLE,
		(uint16_t)(sizeof(*record) + words * sizeof(*record->stack)),
		weight_ns < UINT32_MAX ? (uint32_t)weight_ns : UINT32_MAX,
	};
	gputop_link_write(&sampler->link, &record->header, now_ns);
}

/* A signal's frame takes several kilobytes, which a small or a deep stack may not have. */
static void
provide_signal_stack(struct gputop_cpu_sampler *sampler)
{
	stack_t ours = { .ss_sp = sampler->signal_stack, .ss_size = sizeof(sampler->signal_stack) },
		before;

	if (sigaltstack(&ours, &before) < 0)
		return;
	sampler->lent_stack = before.ss_flags & SS_DISABLE || before.ss_sp == ours.ss_sp;
	if (!sampler->lent_stack)
		sigaltstack(&before, NULL);
}

/* Returns false if the thread has no channel. */
static bool
announce(struct gputop_cpu_sampler *sampler, uint32_t interval_us)
{
	struct gputop_cpu_usage_record record = { { GPUTOP_CPU_TIMER, sizeof(record),
						    interval_us } };
	bool takes_over = sampler->link.channel.header;

	if (!takes_over && !gputop_link_open(&sampler->link, GPUTOP_CHANNEL_HEADER_BYTES,
					     RING_BYTES, GPUTOP_RING_MAX_BLOCK_BYTES))
		return false;
	sampler->tid = (pid_t)syscall(SYS_gettid);
	*sampler->name = '\0';
	/* Only a new thread takes over, so it has used next to nothing. */
	if (!takes_over)
		record.usage = read_usage();
	record.time_ns = gputop_now_ns();
	sampler->sampled_cpu_ns = record.usage.cpu_ns - sampler->unsampled_ns;
	if (takes_over) {
		record.header = (struct gputop_record){ GPUTOP_CPU_NEXT_THREAD, sizeof(record),
							(uint32_t)sampler->tid };
		gputop_link_write(&sampler->link, &record.header, record.time_ns);
	} else {
		gputop_channel_describe(&sampler->link.channel, &record.header);
		send_new_name(sampler, record.time_ns);
	}
	return true;
}

static struct timespec
timespec_of(int64_t ns)
{
	return (struct timespec){ ns / GPUTOP_NS_PER_S, ns % GPUTOP_NS_PER_S };
}

/* The timer goes on from where the last thread's stopped, or short threads would never meet it. */
void
gputop_sampler_start(struct gputop_cpu_sampler *sampler, uint32_t interval_us)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = GPUTOP_TIMER_SIGNAL };
	int64_t period_ns = interval_us * GPUTOP_NS_PER_US;
	struct itimerspec times = { timespec_of(period_ns),
				    timespec_of(MAX(1, period_ns - sampler->unsampled_ns)) };

	if (!announce(sampler, interval_us))
		return;
	event.sigev_notify_thread_id = sampler->tid;
	if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &sampler->timer) < 0)
		return;
	provide_signal_stack(sampler);
	gputop_signal_unblock();
	sampler->running = true;
	syscall(SYS_timer_settime, sampler->timer, 0, &times, NULL);
}

void
gputop_sampler_stop(struct gputop_cpu_sampler *sampler, enum gputop_cpu_record_type type)
{
	if (!sampler->running)
		return;
	sampler->running = false;
	syscall(SYS_timer_delete, sampler->timer);

	struct gputop_cpu_usage_record record = { { (uint16_t)type, sizeof(record) },
						  gputop_now_ns(),
						  read_usage() };
	sampler->unsampled_ns = record.usage.cpu_ns - sampler->sampled_cpu_ns;
	send_new_name(sampler, record.time_ns);
	if (type == GPUTOP_CPU_PROCESS_END && sent_mappings)
		send_mappings(sampler, record.time_ns);
	gputop_link_write(&sampler->link, &record.header, record.time_ns);
}

void
gputop_sampler_forget_parent(struct gputop_cpu_sampler *sampler)
{
	for (struct gputop_cpu_sampler *spare; (spare = take_spare());)
		destroy(spare, true);
	sent_mappings = false;
	if (!sampler)
		return;
	gputop_link_close(&sampler->link, true);
	sampler->running = false;
	sampler->unsampled_ns = 0;
}

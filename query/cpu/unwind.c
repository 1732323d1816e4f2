#include "query/cpu/unwind.h"

#include "query/cpu/instructions.h"
#include "util/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define ANY_THREAD 1
#define RECENT_THREADS 64U
#define RED_ZONE_BYTES 128U /* System V ABI for x86-64, section 3.2.2 */

struct caller {
	uint64_t slot; /* the stack pointer after its call returns */
	uint64_t address;
	struct gputop_cpu_site *site;
};

/* Those of one sample, innermost first. */
struct callers {
	struct caller items[GPUTOP_CPU_MAX_FRAMES];
	size_t count;
	int32_t tid;
};

struct gputop_unwinder {
	struct gputop_modules *modules;
	Elf *own_file; /* tells libdw the architecture */

	/* Threads' last whole stacks, while they are in the driver. */
	struct callers recent[RECENT_THREADS];

	/* The sample in hand. */
	struct callers callers;
	struct gputop_process *process;
	const struct gputop_cpu_snapshot *snapshot;
	struct gputop_cpu_site *sites[GPUTOP_CPU_MAX_FRAMES + 1];
	size_t count;

	/* The walk in hand: from the leaf, or on from a trampoline. */
	struct caller start;
	uint64_t frame_pointer;
	unsigned steps;
	uint64_t address;  /* in the last function that was reached */
	size_t read_bytes; /* of the stack, up to the highest word that was asked for */
	bool ran_off;      /* the last step needed more of the stack than was copied */
	bool needs_frame_pointer, met_trampoline, met_unknown_code;
};

static pid_t
next_thread(Dwfl *dwfl, void *data, void **thread_data)
{
	(void)dwfl;
	if (*thread_data)
		return 0;
	*thread_data = data;
	return ANY_THREAD;
}

static bool
read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *data)
{
	struct gputop_unwinder *unwinder = data;
	const struct gputop_cpu_snapshot *snapshot = unwinder->snapshot;
	uint64_t offset = address - snapshot->registers[GPUTOP_CPU_SP];

	(void)dwfl;
	if (address < 2 * GPUTOP_CPU_UNKNOWN_FP && unwinder->frame_pointer == GPUTOP_CPU_UNKNOWN_FP)
		unwinder->needs_frame_pointer = true;
	if (-offset - 1 < RED_ZONE_BYTES) {
		/*
		 * In an epilogue, the tables still point at the slots of popped registers. Those
		 * have their values back, and of them only the frame pointer matters here.
		 */
		*word = unwinder->frame_pointer;
		return true;
	}
	if (offset >= snapshot->stack_bytes || snapshot->stack_bytes - offset < sizeof(*word)) {
		unwinder->ran_off = true;
		return false;
	}
	unwinder->read_bytes = MAX(unwinder->read_bytes, offset + sizeof(*word));
	memcpy(word, snapshot->stack + offset, sizeof(*word));
	*word = gputop_process_share(unwinder->process, *word);
	return true;
}

static bool
set_registers(Dwfl_Thread *thread, void *data)
{
	struct gputop_unwinder *unwinder = data;
	Dwarf_Word registers[GPUTOP_CPU_REGISTERS];

	for (size_t i = 0; i < GPUTOP_CPU_REGISTERS; i++)
		registers[i] =
			gputop_process_share(unwinder->process, unwinder->snapshot->registers[i]);
	registers[GPUTOP_CPU_FP] = unwinder->frame_pointer;
	registers[GPUTOP_CPU_SP] = unwinder->start.slot;
	registers[GPUTOP_CPU_PC] = unwinder->start.address;
	dwfl_thread_state_register_pc(thread, registers[GPUTOP_CPU_PC]);
#ifdef __aarch64__
	return dwfl_thread_state_registers(thread, 0, GPUTOP_CPU_PC, registers);
#else
	return dwfl_thread_state_registers(thread, 0, GPUTOP_CPU_REGISTERS, registers);
#endif
}

struct gputop_unwinder *
gputop_unwinder_new(struct gputop_modules *modules)
{
	static const Dwfl_Thread_Callbacks callbacks = {
		.next_thread = next_thread,
		.memory_read = read_word,
		.set_initial_registers = set_registers,
	};
	struct gputop_unwinder *unwinder = gputop_alloc(1, sizeof(*unwinder));
	int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		unwinder->own_file = elf_begin(fd, ELF_C_READ_MMAP, NULL);
		close(fd);
	}
	unwinder->modules = modules;
	if (unwinder->own_file &&
	    dwfl_attach_state(modules->dwfl, unwinder->own_file, ANY_THREAD, &callbacks, unwinder))
		return unwinder;
	gputop_unwinder_free(unwinder);
	return NULL;
}

void
gputop_unwinder_free(struct gputop_unwinder *unwinder)
{
	if (unwinder)
		elf_end(unwinder->own_file);
	free(unwinder);
}

/* A run of frames without symbols in one module is one frame. */
static void
push(struct gputop_unwinder *unwinder, struct gputop_cpu_site *site)
{
	if (unwinder->count < GPUTOP_CPU_MAX_FRAMES &&
	    !(unwinder->count && *site->function == '[' &&
	      unwinder->sites[unwinder->count - 1]->function == site->function))
		unwinder->sites[unwinder->count++] = site;
}

static void
push_stand_in(struct gputop_unwinder *unwinder, const char *function, const char *module)
{
	push(unwinder, gputop_sites_add(&unwinder->modules->sites,
					(struct gputop_cpu_site){ function, module }));
}

/* Gives a call into the driver a frame with its name, unless it has left one. */
static void
push_called_api(struct gputop_unwinder *unwinder, uint64_t return_address)
{
	const struct gputop_cpu_site *callee = unwinder->sites[unwinder->count - 1];

	if (!gputop_code_is_graphics(callee->owner) ||
	    gputop_code_is_api_function(callee->function))
		return;

	const char *name = gputop_modules_called_api(unwinder->modules, return_address);
	if (name)
		push_stand_in(unwinder, name, callee->module);
}

static void
push_caller(struct gputop_unwinder *unwinder, struct caller caller)
{
	if (caller.site->owner == GPUTOP_CODE_PROGRAM)
		push_called_api(unwinder, caller.address);
	push(unwinder, caller.site);
	unwinder->callers.items[unwinder->callers.count++] = caller;
}

static bool
has_room(const struct gputop_unwinder *unwinder)
{
	return MAX(unwinder->callers.count, unwinder->count) < GPUTOP_CPU_MAX_FRAMES - 3;
}

/*
 * `python -X perf` calls each function through a stub of its own (Python/asm_trampoline.S), which
 * has no unwind table. On x86-64 its frame is one word and the return address.
 */
static bool
is_trampoline(const struct gputop_cpu_site *site)
{
	return GPUTOP_IS_X86_64 && !strncmp(site->function, "py::", 4) &&
	       !strcmp(site->module, GPUTOP_CPU_JIT);
}

static int
take_frame(Dwfl_Frame *frame, void *data)
{
	struct gputop_unwinder *unwinder = data;
	Dwarf_Addr address;
	bool is_exact;
	uint64_t slot = unwinder->snapshot->registers[GPUTOP_CPU_SP] + unwinder->read_bytes;

	/* Asking whether the address is exact takes the next step already. */
	unwinder->ran_off = false;
	if (!dwfl_frame_pc(frame, &address, &is_exact))
		return DWARF_CB_ABORT;
	/* A return address can be the first byte after the calling function. */
	unwinder->address = address - !is_exact;
	if (!unwinder->steps++)
		return DWARF_CB_OK; /* the start, which has been added */

	struct gputop_cpu_site *site =
		gputop_process_site(unwinder->process, unwinder->address, false);
	if (!site) {
		unwinder->met_unknown_code = true;
		return DWARF_CB_ABORT;
	}
	push_caller(unwinder, (struct caller){ slot, address, site });
	unwinder->met_trampoline = is_trampoline(site);
	return has_room(unwinder) && !unwinder->met_trampoline ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* Returns false if the callers stop short of the first. */
static bool
walk(struct gputop_unwinder *unwinder, uint64_t frame_pointer)
{
	unwinder->frame_pointer = frame_pointer;
	unwinder->steps = 0;
	unwinder->read_bytes = unwinder->start.slot - unwinder->snapshot->registers[GPUTOP_CPU_SP];
	unwinder->needs_frame_pointer = unwinder->met_trampoline = false;
	return unwinder->snapshot->stack_bytes &&
	       dwfl_getthread_frames(unwinder->modules->dwfl, ANY_THREAD, take_frame, unwinder) ==
		       0 &&
	       !unwinder->ran_off;
}

/*
 * The kernel does not tell a blocked thread's frame pointer. It points just under the return
 * address of the function that was last reached: the first one above that function's variables,
 * among which stale ones lie. Returns 0 if there is none.
 */
static uint64_t
find_frame_pointer(struct gputop_unwinder *unwinder)
{
	const struct gputop_cpu_snapshot *snapshot = unwinder->snapshot;
	const struct gputop_module *module =
		gputop_modules_find(unwinder->modules, unwinder->address);
	uint64_t start = module ? gputop_module_function_start(module, unwinder->address) : 0;
	uint64_t offset = unwinder->read_bytes +
			  (start ? gputop_least_frame_bytes(module, start, unwinder->address) : 0);
	uint64_t address;

	for (; offset + 2 * sizeof(address) <= snapshot->stack_bytes; offset += sizeof(address)) {
		/* System V ABI for x86-64, section 3.2.2: a call is made with the stack aligned. */
		if ((snapshot->registers[GPUTOP_CPU_SP] + offset) % 16)
			continue;
		memcpy(&address, snapshot->stack + offset + sizeof(address), sizeof(address));
		address = gputop_process_share(unwinder->process, address);
		module = gputop_modules_find(unwinder->modules, address);
		if (module ? gputop_follows_call(module, address)
			   : gputop_process_site(unwinder->process, address, false) != NULL)
			return snapshot->registers[GPUTOP_CPU_SP] + offset;
	}
	return 0;
}

/* As walk(), and again with the frame pointer if that was missing. */
static bool
push_callers(struct gputop_unwinder *unwinder, uint64_t frame_pointer)
{
	size_t site_count = unwinder->count, caller_count = unwinder->callers.count;

	if (walk(unwinder, frame_pointer))
		return true;
	if (unwinder->met_trampoline || !unwinder->needs_frame_pointer ||
	    !(frame_pointer = find_frame_pointer(unwinder)))
		return false;
	unwinder->count = site_count;
	unwinder->callers.count = caller_count;
	return walk(unwinder, frame_pointer);
}

/* Adds the caller of the trampoline that was last reached, and makes it the next walk's start. */
static bool
leave_trampoline(struct gputop_unwinder *unwinder)
{
	struct caller caller = { unwinder->callers.items[unwinder->callers.count - 1].slot +
				 2 * sizeof(uint64_t) };

	if (!has_room(unwinder) ||
	    !read_word(NULL, caller.slot - sizeof(uint64_t), &caller.address, unwinder) ||
	    !(caller.site = gputop_process_site(unwinder->process, caller.address - 1, false)))
		return false;
	push_caller(unwinder, caller);
	unwinder->start = caller;
	unwinder->start.address--;
	return has_room(unwinder);
}

/*
 * A driver's compiler goes deeper than the stack that a sample copies. If the last frame that was
 * reached is one that the thread's previous sample had, in the same slot, the rest is taken from
 * that. In a program's own code that could be another caller's; here it is the same call.
 */
static bool
push_previous_callers(struct gputop_unwinder *unwinder, const struct callers *previous)
{
	struct callers *callers = &unwinder->callers;
	size_t at = 0;

	if (!callers->count ||
	    !gputop_code_is_graphics(callers->items[callers->count - 1].site->owner))
		return false;

	struct caller last = callers->items[callers->count - 1];
	while (at < previous->count && (previous->items[at].slot != last.slot ||
					previous->items[at].address != last.address))
		at++;
	if (at == previous->count ||
	    callers->count + previous->count - at > GPUTOP_CPU_MAX_FRAMES - 4)
		return false;
	while (++at < previous->count)
		push_caller(unwinder, previous->items[at]);
	return true;
}

/* Returns whether the stack is whole now. */
static bool
stitch(struct gputop_unwinder *unwinder, int32_t tid, bool is_whole)
{
	struct callers *callers = &unwinder->callers,
		       *previous = &unwinder->recent[(uint32_t)tid % RECENT_THREADS];
	bool in_driver = false;

	for (size_t i = 0; i < unwinder->count; i++)
		in_driver |= gputop_code_is_graphics(unwinder->sites[i]->owner);
	if (!is_whole && previous->tid == tid)
		is_whole = push_previous_callers(unwinder, previous);
	if (is_whole && in_driver) {
		previous->tid = tid;
		previous->count = callers->count;
		memcpy(previous->items, callers->items, callers->count * sizeof(*callers->items));
	} else if (!in_driver && previous->tid == tid) {
		previous->count = 0;
	}
	return is_whole;
}

static void
push_user_frames(struct gputop_unwinder *unwinder, int32_t tid, bool with_line)
{
	const uint64_t *registers = unwinder->snapshot->registers;
	uint64_t leaf = gputop_process_share(unwinder->process, registers[GPUTOP_CPU_PC]);
	struct gputop_cpu_site *site = gputop_process_site(unwinder->process, leaf, with_line);

	unwinder->met_unknown_code = !site;
	if (site)
		push(unwinder, site);
	else
		push_stand_in(unwinder, GPUTOP_CPU_UNKNOWN, GPUTOP_CPU_UNKNOWN);

	unwinder->callers.count = 0;
	unwinder->start = (struct caller){ registers[GPUTOP_CPU_SP], leaf };

	bool is_whole = push_callers(unwinder, registers[GPUTOP_CPU_FP]);
	while (unwinder->met_trampoline && leave_trampoline(unwinder))
		is_whole = push_callers(unwinder, GPUTOP_CPU_UNKNOWN_FP);
	if (tid)
		is_whole = stitch(unwinder, tid, is_whole);
	if (!is_whole)
		push_stand_in(unwinder, GPUTOP_CPU_TRUNCATED, GPUTOP_CPU_UNKNOWN);
}

struct gputop_cpu_trace *
gputop_unwind(struct gputop_unwinder *unwinder, struct gputop_process *process,
	      struct gputop_unwinding *unwinding)
{
	unwinder->process = process;
	unwinder->snapshot = unwinding->snapshot;
	unwinder->count = 0;
	unwinder->met_unknown_code = false;
	if (unwinding->in_kernel || !unwinding->snapshot)
		push_stand_in(unwinder, GPUTOP_CPU_KERNEL, GPUTOP_CPU_KERNEL);
	if (unwinding->snapshot)
		push_user_frames(unwinder, unwinding->tid,
				 unwinding->with_line && !unwinding->in_kernel);
	unwinding->met_unknown_code = unwinder->met_unknown_code;

	size_t size = unwinder->count * sizeof(*unwinder->sites);
	struct gputop_cpu_trace *trace = gputop_alloc(1, sizeof(*trace) + size);
	trace->count = unwinder->count;
	memcpy(trace->sites, unwinder->sites, size);
	return trace;
}

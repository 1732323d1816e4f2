#include "query/cpu/unwind.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ANY_THREAD 1
#define RED_ZONE_BYTES 128U /* System V ABI for x86-64, section 3.2.2 */

struct gputop_unwinder {
	struct gputop_modules *modules;
	Elf *own_file; /* tells libdw the architecture */

	/* The sample in hand. */
	struct gputop_process *process;
	const struct gputop_cpu_snapshot *snapshot;
	struct gputop_cpu_site *sites[GPUTOP_CPU_MAX_FRAMES + 1];
	size_t count;
	unsigned steps;
	bool ran_off; /* the last step needed more of the stack than was copied */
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
	if (-offset - 1 < RED_ZONE_BYTES) {
		/*
		 * In an epilogue, the tables still point at the slots of popped registers. Those
		 * have their values back, and of them only the frame pointer matters here.
		 */
		*word = snapshot->registers[GPUTOP_CPU_FP];
		return true;
	}
	if (offset >= snapshot->stack_bytes || snapshot->stack_bytes - offset < sizeof(*word)) {
		unwinder->ran_off = true;
		return false;
	}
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
	struct gputop_unwinder *unwinder = calloc(1, sizeof(*unwinder));

	if (!unwinder)
		return NULL;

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
	if (site && !(unwinder->count && *site->function == '[' &&
		      unwinder->sites[unwinder->count - 1] == site))
		unwinder->sites[unwinder->count++] = site;
}

static void
push_stand_in(struct gputop_unwinder *unwinder, const char *function, const char *module)
{
	push(unwinder, gputop_sites_add(&unwinder->modules->sites,
					(struct gputop_cpu_site){ function, module }));
}

static int
take_frame(Dwfl_Frame *frame, void *data)
{
	struct gputop_unwinder *unwinder = data;
	Dwarf_Addr address;
	bool is_exact;

	/* Asking whether the address is exact takes the next step already. */
	unwinder->ran_off = false;
	if (!dwfl_frame_pc(frame, &address, &is_exact))
		return DWARF_CB_ABORT;
	if (!unwinder->steps++)
		return DWARF_CB_OK; /* the leaf, which has been added */

	/* A return address can be the first byte after the calling function. */
	struct gputop_cpu_site *site =
		gputop_process_site(unwinder->process, address - !is_exact, false);
	push(unwinder, site);
	return site && unwinder->steps < GPUTOP_CPU_MAX_FRAMES - 1 ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static void
push_user_frames(struct gputop_unwinder *unwinder)
{
	struct gputop_process *process = unwinder->process;
	uint64_t leaf = gputop_process_share(process, unwinder->snapshot->registers[GPUTOP_CPU_PC]);
	struct gputop_cpu_site *site = gputop_process_site(process, leaf, !unwinder->count);

	if (site)
		push(unwinder, site);
	else
		push_stand_in(unwinder, GPUTOP_CPU_UNKNOWN, GPUTOP_CPU_UNKNOWN);

	unwinder->steps = 0;
	if (!unwinder->snapshot->stack_bytes ||
	    dwfl_getthread_frames(unwinder->modules->dwfl, ANY_THREAD, take_frame, unwinder) != 0 ||
	    unwinder->ran_off)
		push_stand_in(unwinder, GPUTOP_CPU_TRUNCATED, GPUTOP_CPU_UNKNOWN);
}

struct gputop_cpu_trace *
gputop_unwind(struct gputop_unwinder *unwinder, struct gputop_process *process,
	      const struct gputop_cpu_snapshot *snapshot, bool in_kernel)
{
	unwinder->process = process;
	unwinder->snapshot = snapshot;
	unwinder->count = 0;
	if (in_kernel || !snapshot)
		push_stand_in(unwinder, GPUTOP_CPU_KERNEL, GPUTOP_CPU_KERNEL);
	if (snapshot)
		push_user_frames(unwinder);

	size_t size = unwinder->count * sizeof(*unwinder->sites);
	struct gputop_cpu_trace *trace = size ? malloc(sizeof(*trace) + size) : NULL;
	if (trace) {
		trace->count = unwinder->count;
		memcpy(trace->sites, unwinder->sites, size);
	}
	return trace;
}

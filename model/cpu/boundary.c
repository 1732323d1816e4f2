#include "model/cpu/boundary.h"

#include "util/memory.h"

#include <fnmatch.h>
#include <string.h>

/* Functions of the display's libraries that wait for an answer, and not for the user. */
#define DISPLAY_REQUESTS                                                                           \
	"@(xcb_wait_for_reply*|xcb_request_check|xcb_writev|xcb_flush|_XReply|XSync|wl_display_"   \
	"roundtrip*)"

static uint32_t
caller_of(const struct gputop_cpu *cpu, uint32_t stack)
{
	return gputop_cpu_stack(cpu, stack)->caller;
}

static const char *
name_of(const struct gputop_cpu *cpu, uint32_t stack)
{
	return gputop_cpu_function(cpu, gputop_cpu_leaf(cpu, stack))->name;
}

static const struct gputop_cpu_module *
module_of(const struct gputop_cpu *cpu, uint32_t stack)
{
	return gputop_cpu_module(cpu,
				 gputop_cpu_function(cpu, gputop_cpu_leaf(cpu, stack))->module);
}

/* A script's function says more than its interpreter's, and any more than a library's nameless one.
 */
static int
rank_as_caller(const struct gputop_cpu *cpu, uint32_t stack)
{
	const struct gputop_cpu_module *module = module_of(cpu, stack);
	bool is_script = !strcmp(module->path, GPUTOP_CPU_JIT);

	if (module->owner != GPUTOP_CODE_PROGRAM)
		return 0;
	if (!gputop_cpu_is_unnamed(name_of(cpu, stack)))
		return is_script ? 3 : 2;
	return is_script || strstr(module->name, ".so") ? 1 : 2;
}

static uint32_t
find_caller(const struct gputop_cpu *cpu, uint32_t stack)
{
	uint32_t best = GPUTOP_NONE;
	int best_rank = 0;

	for (; stack != GPUTOP_NONE; stack = caller_of(cpu, stack)) {
		int rank = rank_as_caller(cpu, stack);

		if (rank > best_rank) {
			best = stack;
			best_rank = rank;
		}
	}
	return best;
}

struct gputop_cpu_boundary
gputop_cpu_boundary(const struct gputop_cpu *cpu, uint32_t stack)
{
	struct gputop_cpu_boundary boundary = { GPUTOP_NONE, GPUTOP_NONE };

	for (uint32_t at = stack; at != GPUTOP_NONE; at = caller_of(cpu, at)) {
		enum gputop_code_owner owner = module_of(cpu, at)->owner;

		if (!gputop_code_is_graphics(owner))
			continue;
		boundary.entry = at;
		if (gputop_code_is_api_function(name_of(cpu, at)))
			boundary.api_function = name_of(cpu, at);
		else if (owner == GPUTOP_CODE_DRIVER && boundary.driver == GPUTOP_NONE)
			boundary.driver = at;
	}
	boundary.caller = find_caller(cpu, boundary.entry == GPUTOP_NONE ? stack : boundary.entry);
	return boundary;
}

/* Skips to the C library's function that the program called, past those that this called. */
static uint32_t
skip_system_frames(const struct gputop_cpu *cpu, uint32_t stack)
{
	uint32_t outermost = stack;

	for (; stack != GPUTOP_NONE && module_of(cpu, stack)->owner == GPUTOP_CODE_SYSTEM;
	     stack = caller_of(cpu, stack)) {
		if (!gputop_cpu_is_unnamed(name_of(cpu, stack)))
			outermost = stack;
	}
	return outermost;
}

static bool
waits_for_display(const struct gputop_cpu *cpu, uint32_t stack, uint32_t entry)
{
	for (; stack != entry; stack = caller_of(cpu, stack)) {
		if (module_of(cpu, stack)->owner == GPUTOP_CODE_DISPLAY &&
		    (entry != GPUTOP_NONE ||
		     fnmatch(DISPLAY_REQUESTS, name_of(cpu, stack), FNM_EXTMATCH) == 0))
			return true;
	}
	return false;
}

void
gputop_cpu_refine_wait(const struct gputop_cpu *cpu, struct gputop_wait_place *place)
{
	bool is_futex = place->call && !strcmp(place->call, "futex");

	if (place->stack == GPUTOP_NONE) {
		/* It may as well be the driver's. */
		if (is_futex && place->kind == GPUTOP_WAIT_LOCK)
			place->kind = GPUTOP_WAIT_OTHER;
		return;
	}

	uint32_t entry = gputop_cpu_boundary(cpu, place->stack).entry;
	if (waits_for_display(cpu, place->stack, entry))
		place->kind = GPUTOP_WAIT_DISPLAY;
	else if (entry != GPUTOP_NONE)
		place->kind = GPUTOP_WAIT_DRIVER;

	const char *function = name_of(cpu, skip_system_frames(cpu, place->stack));
	if (is_futex && (!strncmp(function, "pthread_", 8) || !strncmp(function, "sem_", 4)))
		place->call = function;
}

char **
gputop_cpu_stack_names(const struct gputop_cpu *cpu, uint32_t stack, size_t *depth)
{
	struct gputop_cpu_boundary boundary = gputop_cpu_boundary(cpu, stack);
	char **names = NULL;

	*depth = 0;
	if (boundary.driver != GPUTOP_NONE)
		*GPUTOP_APPEND(names, *depth) =
			gputop_cpu_module_label(module_of(cpu, boundary.driver)->path);
	if (boundary.api_function)
		*GPUTOP_APPEND(names, *depth) = gputop_strdup(boundary.api_function);

	/* Runs of a library's nameless functions would push the program's out of sight. */
	const struct gputop_cpu_module *nameless = NULL;
	for (stack = boundary.entry == GPUTOP_NONE ? skip_system_frames(cpu, stack)
						   : caller_of(cpu, boundary.entry);
	     stack != GPUTOP_NONE; stack = caller_of(cpu, stack)) {
		const struct gputop_cpu_module *module = module_of(cpu, stack);
		const char *name = name_of(cpu, stack);
		bool is_nameless = gputop_cpu_is_unnamed(name) && strstr(module->name, ".so");

		if (!(is_nameless && module == nameless) &&
		    (*depth || strcmp(name, GPUTOP_CPU_TRUNCATED) != 0))
			*GPUTOP_APPEND(names, *depth) = gputop_strdup(name);
		nameless = is_nameless ? module : NULL;
	}
	return names;
}

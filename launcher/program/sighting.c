#include "launcher/program/sighting.h"

#include "protocol/libraries.h"
#include "protocol/variables.h"
#include "util/files.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

bool
gputop_process_has_graphics(pid_t pid)
{
	static const char *const libraries[] = {
		"/libGL.so", "/libGLX.so", "/libEGL.so", "/libOpenGL.so", "/libvulkan.so", NULL,
	};

	return gputop_process_maps_any(pid, libraries);
}

static bool
has_probe(pid_t pid)
{
	static const char *const probes[] = { "/libgputop-probe.so", "/libgputop.so",
					      "/libgputop-vulkan.so", NULL };

	return gputop_process_maps_any(pid, probes);
}

static bool
cannot_reach(pid_t pid, const char *path)
{
	char *inside = gputop_format("/proc/%d/root%s", pid, path);
	bool is_hidden = *path == '/' && access(inside, F_OK) < 0 && errno == ENOENT;

	free(inside);
	return is_hidden;
}

static bool
has_other_word_size(pid_t pid)
{
	char *path = gputop_format("/proc/%d/exe", pid);
	bool is_foreign = gputop_library_examine(path) == GPUTOP_LIBRARY_FOREIGN;

	free(path);
	return is_foreign;
}

static enum gputop_sighting_kind
look_at(pid_t pid, const char *socket)
{
	char byte[2];

	if (gputop_read_text(byte, sizeof(byte), "/proc/%d/environ", pid) == -EACCES)
		return GPUTOP_SIGHTING_CLOSED;
	if (!gputop_process_has_graphics(pid))
		return GPUTOP_SIGHTING_NO_GRAPHICS;
	if (socket && cannot_reach(pid, socket))
		return GPUTOP_SIGHTING_SANDBOXED;
	if (!gputop_process_has_setting(pid, GPUTOP_ENV_MODE, ""))
		return GPUTOP_SIGHTING_NO_VARIABLES;
	if (has_probe(pid))
		return GPUTOP_SIGHTING_PROBED;
	if (!gputop_process_has_setting(pid, "LD_AUDIT", "") &&
	    !gputop_process_has_setting(pid, "LD_LIBRARY_PATH", ""))
		return GPUTOP_SIGHTING_NO_VARIABLES;
	return has_other_word_size(pid) ? GPUTOP_SIGHTING_OTHER_WORD_SIZE
					: GPUTOP_SIGHTING_UNPROBED;
}

void
gputop_sighting_update(struct gputop_sighting *best, const struct gputop_process_status *process,
		       const char *socket)
{
	enum gputop_sighting_kind kind = look_at(process->pid, socket);
	/* The probe arrives a moment after the first GL library. */
	bool has_caught_up = best->process.pid == process->pid && kind == GPUTOP_SIGHTING_PROBED;
	char byte[2];

	/* A process that is exiting shows nothing, which must not be taken for an answer. */
	if (kind != GPUTOP_SIGHTING_CLOSED &&
	    gputop_read_text(byte, sizeof(byte), "/proc/%d/maps", process->pid) <= 0)
		return;
	if (kind > best->kind || has_caught_up)
		*best = (struct gputop_sighting){
			kind, *process,
			gputop_process_maps_any(process->pid,
						(const char *const[]){ "/libvulkan.so", NULL })
		};
}

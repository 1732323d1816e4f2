#include "wrapper/vulkan/process.h"

#include "util/clock.h"
#include "wrapper/loader/install.h"
#include "wrapper/loader/object.h"
#include "wrapper/loader/real.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

/* The GL probe numbers its contexts from 1 too, and knows nothing of the layer. */
#define FIRST_NUMBER_BESIDE_GL 1001U

static int
find_probe(struct dl_phdr_info *library, size_t size, void *path)
{
	const char *slash = strrchr(library->dlpi_name, '/');
	const char *name = slash ? slash + 1 : library->dlpi_name;

	(void)size;
	if (strcmp(name, "libgputop-probe.so") != 0 && strcmp(name, "libgputop.so") != 0)
		return 0;
	*(const char **)path = library->dlpi_name;
	return 1;
}

int
gputop_vk_gl_context_count(void)
{
	const char *path = NULL;

	/* It is found first, so that no failed dlopen() leaves an error for the program to find. */
	dl_iterate_phdr(find_probe, &path);

	void *probe = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	if (!probe)
		return -1;

	unsigned (*count)(void) = (unsigned (*)(void))dlsym(probe, "gputop_gl_context_count");
	int result = count ? (int)count() : -1;
	dlclose(probe);
	return result;
}

uint32_t
gputop_vk_new_context_number(void)
{
	static atomic_uint made;

	return made++ + (gputop_vk_gl_context_count() < 0 ? 1 : FIRST_NUMBER_BESIDE_GL);
}

int
gputop_loader_program(char path[PATH_MAX])
{
	return gputop_loader_program_from(GPUTOP_PROBE_TO_BIN, path);
}

#include "protocol/cpu_code.h"

#include "util/clock.h"
#include "util/memory.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

/* By file name; the first match counts. */
static const struct {
	const char *pattern;
	enum gputop_code_owner owner;
} owners[] = {
	{ "\\[@(kernel|unknown|vdso)]", GPUTOP_CODE_SYSTEM },
	{ "lib@(c|m|dl|rt|pthread|ffi|gcc_s|stdc++|c++|c++abi|?san).so*", GPUTOP_CODE_SYSTEM },
	{ "@(ld-linux*|libc-2.*|libpthread-2.*|libgputop-@(timer|itt).so)", GPUTOP_CODE_SYSTEM },
	{ "lib@(X11|xcb|xshmfence|wayland-client)[.-]*", GPUTOP_CODE_DISPLAY },
	{ "libgputop*", GPUTOP_CODE_PROBE },
	{ "lib@(GL|GLX|EGL|GLESv1_CM|GLESv2|OpenGL|GLdispatch|glapi|gbm|drm|vulkan)[._]*",
	  GPUTOP_CODE_DRIVER },
	{ "@(*_dri.so|lib@(gallium|LLVM|nvidia-|VkLayer_|vk_swiftshader)*|amdvlk*)",
	  GPUTOP_CODE_DRIVER },
};

enum gputop_code_owner
gputop_code_owner(const char *module_path)
{
	const char *slash = strrchr(module_path, '/');

	for (size_t i = 0; i < GPUTOP_COUNT(owners); i++) {
		if (fnmatch(owners[i].pattern, slash ? slash + 1 : module_path, FNM_EXTMATCH) == 0)
			return owners[i].owner;
	}
	return GPUTOP_CODE_PROGRAM;
}

bool
gputop_code_is_api_function(const char *name)
{
	size_t prefix = !strncmp(name, "egl", 3)                             ? 3
			: !strncmp(name, "gl", 2) || !strncmp(name, "vk", 2) ? 2
									     : 0;

	return prefix && name[prefix] >= 'A' && name[prefix] <= 'Z';
}

char *
gputop_cpu_module_label(const char *module_path)
{
	const char *slash = strrchr(module_path, '/');
	const char *file = slash ? slash + 1 : module_path, *version = strstr(file, ".so.");

	if (*module_path == '[')
		return gputop_strdup(module_path);
	/* Without its version, a driver's row still matches after an upgrade. */
	return gputop_format("[%.*s]", version ? (int)(version - file) + 3 : NAME_MAX, file);
}

bool
gputop_cpu_is_unnamed(const char *function)
{
	const char *plus = strrchr(function, '+');

	return *function == '[' || (plus && !strncmp(plus, "+0x", 3));
}

#include "launcher/program/executable.h"

#include "util/clock.h"
#include "util/memory.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Library names sit near the start of even the largest programs. */
#define MAX_READ_BYTES (64 << 20)

struct image {
	const char *bytes;
	size_t size;
};

static char *
find_in_path(const char *name)
{
	const char *folders = getenv("PATH");

	if (strchr(name, '/'))
		return access(name, F_OK) == 0 ? gputop_strdup(name) : NULL;
	for (const char *next = folders ? folders : "/bin:/usr/bin";; next++) {
		int length = (int)strcspn(next, ":");
		char *path = gputop_format("%.*s%s%s", length, next, length ? "/" : "", name);
		struct stat file;

		if (access(path, X_OK) == 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode))
			return path;
		free(path);
		next += length;
		if (!*next)
			return NULL;
	}
}

static bool
holds_any(struct image image, const char *const *texts)
{
	for (; *texts; texts++) {
		if (memmem(image.bytes, image.size, *texts, strlen(*texts)))
			return true;
	}
	return false;
}

static bool
has_interpreter(struct image image, bool is_32_bit)
{
	const Elf32_Ehdr *narrow = (const void *)image.bytes;
	const Elf64_Ehdr *wide = (const void *)image.bytes;
	uint64_t offset = is_32_bit ? narrow->e_phoff : wide->e_phoff;
	uint16_t step = is_32_bit ? narrow->e_phentsize : wide->e_phentsize;
	uint32_t type; /* the first field of a program header, in both classes */

	for (uint16_t left = is_32_bit ? narrow->e_phnum : wide->e_phnum;
	     left && offset <= image.size - sizeof(type); left--, offset += step) {
		memcpy(&type, image.bytes + offset, sizeof(type));
		if (type == PT_INTERP)
			return true;
	}
	return false;
}

static const char *
find_sandbox(const char *path, struct image script)
{
	static const struct {
		const char *program, *command, *name;
	} sandboxes[] = {
		{ "flatpak", "flatpak run", "Flatpak" },
		{ "snap", "snap run", "Snap" },
		{ "bwrap", "bwrap ", "bubblewrap" },
		{ "firejail", "firejail ", "Firejail" },
		{ "pressure-vessel-wrap", "pressure-vessel", "Steam's runtime container" },
		{ "docker", "docker run", "Docker" },
		{ "podman", "podman run", "Podman" },
	};
	/* Snap's and Firejail's launchers are links to the tool. */
	char *target = realpath(path, NULL);
	const char *found = NULL;

	for (size_t i = 0; !found && i < GPUTOP_COUNT(sandboxes); i++) {
		if (!strcmp(basename(target ? target : path), sandboxes[i].program) ||
		    holds_any(script, (const char *const[]){ sandboxes[i].command, NULL }))
			found = sandboxes[i].name;
	}
	free(target);
	return found;
}

static void
examine_image(struct gputop_executable *executable, struct image image)
{
	static const char *const gl_names[] = { "libGL.so",     "libEGL.so", "libGLX.so",
						"libOpenGL.so", "libGLESv",  "libepoxy",
						"libSDL",       "libglfw",   "libglut",
						"libgtk-",      "Gui.so",    NULL };
	static const char *const vulkan_names[] = { "libvulkan.so", NULL };
	static const char *const resets[] = { "env -i", "unset LD_", "env -u LD_",
					      "LD_AUDIT=", NULL };

	executable->is_script = image.size >= 2 && !memcmp(image.bytes, "#!", 2);
	executable->is_elf =
		image.size >= sizeof(Elf64_Ehdr) && !memcmp(image.bytes, ELFMAG, SELFMAG);
	executable->resets_libraries = executable->is_script && holds_any(image, resets);
	if (!executable->is_elf)
		return;
	executable->is_32_bit = image.bytes[EI_CLASS] == ELFCLASS32;
	/* The dynamic linker has no interpreter either, and bundles start programs through it. */
	executable->is_static = !has_interpreter(image, executable->is_32_bit) &&
				!holds_any(image, (const char *const[]){ "--library-path", NULL });
	executable->names_gl = holds_any(image, gl_names);
	executable->names_vulkan = holds_any(image, vulkan_names);
}

struct gputop_executable
gputop_executable_examine(const char *name)
{
	struct gputop_executable executable = { .path = find_in_path(name) };
	struct image image = { "", 0 };
	struct stat file;

	if (!executable.path || stat(executable.path, &file) < 0)
		return executable;
	executable.is_privileged = file.st_mode & (S_ISUID | S_ISGID) ||
				   getxattr(executable.path, "security.capability", NULL, 0) > 0;

	int fd = S_ISREG(file.st_mode) ? open(executable.path, O_RDONLY | O_CLOEXEC) : -1;
	size_t size = file.st_size < MAX_READ_BYTES ? (size_t)file.st_size : MAX_READ_BYTES;
	void *bytes = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes != MAP_FAILED)
		image = (struct image){ bytes, size };

	examine_image(&executable, image);
	executable.sandbox = find_sandbox(executable.path,
					  executable.is_script ? image : (struct image){ "", 0 });
	if (bytes != MAP_FAILED)
		munmap(bytes, size);
	if (fd >= 0)
		close(fd);
	return executable;
}

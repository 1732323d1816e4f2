#include "query/cpu/debug_files.h"

#include "query/cpu/module.h"
#include "util/memory.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum worth {
	STRIPPED = 1,
	HAS_SYMBOLS,
	HAS_LINES
};

static enum worth
worth_of(Elf *elf)
{
	enum worth worth = STRIPPED;
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (name && strstr(name, "debug_line"))
			worth = HAS_LINES;
		else if (header.sh_type == SHT_SYMTAB)
			worth = MAX(worth, HAS_SYMBOLS);
	}
	return worth;
}

static void
try_file(struct gputop_build *builds, size_t count, const char *path)
{
	struct stat file;
	int fd = stat(path, &file) == 0 && S_ISREG(file.st_mode)
			 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
			 : -1;
	char id[GPUTOP_BUILD_ID_TEXT_BYTES];

	if (fd < 0)
		return;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	gputop_read_build_id(elf, id);
	for (size_t i = 0; *id && i < count; i++) {
		if (strcmp(builds[i].id, id) != 0 || (int)worth_of(elf) <= builds[i].worth)
			continue;
		free(builds[i].found);
		builds[i].found = realpath(path, NULL);
		builds[i].worth = (int)worth_of(elf);
	}
	elf_end(elf);
	close(fd);
}

int
gputop_builds_search(struct gputop_build *builds, size_t count, const char *folder)
{
	if (access(folder, R_OK) < 0)
		return -errno;

	FTS *tree = fts_open((char *[]){ (char *)folder, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	if (!tree)
		return -errno;
	for (const FTSENT *entry; (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
			try_file(builds, count, entry->fts_path);
	}
	fts_close(tree);
	return 0;
}

/* Loaded on demand, as libdw does. See debuginfod_find_debuginfo(3). */
static void
ask_servers(struct gputop_build *build)
{
	void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	void *(*begin)(void);
	int (*find)(void *client, const char *id, int id_bytes, char **path);
	void (*end)(void *client);
	char *path = NULL;

	if (!library)
		return;
	*(void **)&begin = dlsym(library, "debuginfod_begin");
	*(void **)&find = dlsym(library, "debuginfod_find_debuginfo");
	*(void **)&end = dlsym(library, "debuginfod_end");

	void *client = begin && find && end ? begin() : NULL;
	if (!client)
		return;

	int fd = find(client, build->id, 0, &path);
	if (fd >= 0) {
		try_file(build, 1, path);
		close(fd);
	}
	free(path);
	end(client);
}

void
gputop_build_search_system(struct gputop_build *build, bool asks_servers)
{
	size_t length = strlen(build->id);

	/* It comes from a file, and goes into a path and an address. */
	if (length < 4 || length >= GPUTOP_BUILD_ID_TEXT_BYTES ||
	    strspn(build->id, "0123456789abcdef") != length)
		return;

	char *installed =
		gputop_format("/usr/lib/debug/.build-id/%.2s/%s.debug", build->id, build->id + 2);
	try_file(build, 1, build->path);
	try_file(build, 1, installed);
	free(installed);
	if (asks_servers && build->worth < HAS_LINES)
		ask_servers(build);
}

#include "query/cpu/modules.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

/* No program has addresses up here, so shared and real ones never collide. */
#define FIRST_ADDRESS (UINT64_C(1) << 62)
#define MODULE_BYTES (UINT64_C(1) << 36)
#define VDSO "[vdso]"
#define MAX_COPIED_BYTES (256 << 20)

struct gputop_module {
	char *path;
	struct stat file;
	Elf *elf; /* libdw's */
	Dwfl_Module *handle;
	Dwarf_Addr bias;
	bool has_symbols;
	struct gputop_symbols symbols;
	struct gputop_cpu_site *unnamed;
	void *lines; /* a tree of struct line */
};

struct line {
	uint64_t address;
	struct gputop_cpu_site *site;
};

static int
give_elf(Dwfl_Module *handle, void **data, const char *name, Dwarf_Addr base, char **path,
	 Elf **elf)
{
	const struct gputop_module *module = *data;

	(void)handle, (void)base;
	*path = strdup(name);
	*elf = module->elf;
	return -1;
}

struct gputop_modules *
gputop_modules_new(void)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = give_elf,
		.find_debuginfo = dwfl_standard_find_debuginfo,
	};
	struct gputop_modules *modules = calloc(1, sizeof(*modules));

	if (modules && !(modules->dwfl = dwfl_begin(&callbacks))) {
		free(modules);
		return NULL;
	}
	return modules;
}

void
gputop_modules_free(struct gputop_modules *modules)
{
	for (size_t i = 0; i < modules->count; i++) {
		gputop_symbols_free(&modules->items[i]->symbols);
		tdestroy(modules->items[i]->lines, free);
		free(modules->items[i]->path);
		free(modules->items[i]);
	}
	dwfl_end(modules->dwfl);
	gputop_sites_free(&modules->sites);
	free(modules);
}

static bool
is_file(const char *path, struct stat *file)
{
	return stat(path, file) == 0 && S_ISREG(file->st_mode);
}

/*
 * The process may have its own root, or have ended, and the file may have been replaced. On some
 * overlay file systems the inodes differ, so they decide only where there is a choice.
 */
static bool
locate(pid_t pid, const struct gputop_cpu_mapping *mapping, char path[PATH_MAX], struct stat *file)
{
	snprintf(path, PATH_MAX, "%s", mapping->path);
	if (is_file(path, file) && file->st_ino == mapping->inode)
		return true;
	snprintf(path, PATH_MAX, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->begin,
		 mapping->end);
	if (is_file(path, file))
		return true;
	snprintf(path, PATH_MAX, "/proc/%d/root%s", pid, mapping->path);
	return is_file(path, file);
}

/*
 * Reading a mapped file that was cut short, as `cp` does to its target, raises SIGBUS. So files are
 * copied while there is room, except a distribution's, which are only ever replaced by renaming.
 */
static Elf *
open_file(struct gputop_modules *modules, const char *path, off_t size)
{
	bool is_packaged = !strncmp(path, "/usr/lib", 8) || !strncmp(path, "/usr/bin/", 9);
	bool copies = !is_packaged && size <= MAX_COPIED_BYTES - modules->copied_bytes;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return NULL;
	modules->copied_bytes += copies ? size : 0;

	Elf *elf = elf_begin(fd, copies ? ELF_C_READ : ELF_C_READ_MMAP_PRIVATE, NULL);
	if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
		elf_end(elf);
		elf = NULL;
	}
	close(fd);
	return elf;
}

/* Every process of our word size has the same one. */
static Elf *
open_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return NULL;
	return elf_memory((char *)header, header->e_shoff + header->e_shnum * header->e_shentsize);
}

static struct gputop_module *
add_module(struct gputop_modules *modules, const char *path, const struct stat *file, Elf *elf)
{
	uint64_t begin = FIRST_ADDRESS + modules->count * MODULE_BYTES;
	struct gputop_module *module = calloc(1, sizeof(*module));
	void **data;

	if (!module || !(module->path = strdup(path))) {
		free(module);
		elf_end(elf);
		return NULL;
	}
	module->file = *file;
	modules->items[modules->count++] = module;
	if (!elf)
		return module;

	dwfl_report_begin_add(modules->dwfl);
	module->handle = dwfl_report_module(modules->dwfl, path, begin, begin + MODULE_BYTES / 2);
	dwfl_report_end(modules->dwfl, NULL, NULL);
	if (!module->handle) {
		elf_end(elf);
		return module;
	}
	dwfl_module_info(module->handle, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = module;
	module->elf = elf;
	module->elf = dwfl_module_getelf(module->handle, &module->bias);
	return module;
}

static bool
same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static struct gputop_module *
module_of(struct gputop_modules *modules, pid_t pid, const struct gputop_cpu_mapping *mapping)
{
	bool is_vdso = !strcmp(mapping->path, VDSO) && mapping->begin > UINT32_MAX;
	char path[PATH_MAX];
	struct stat file = { 0 };

	if (!is_vdso && (*mapping->path != '/' || !locate(pid, mapping, path, &file)))
		return NULL;
	for (size_t i = 0; i < modules->count; i++) {
		if (same_file(&modules->items[i]->file, &file))
			return modules->items[i];
	}
	if (modules->count == GPUTOP_MAX_MODULES)
		return NULL;
	return add_module(modules, mapping->path, &file,
			  is_vdso ? open_vdso() : open_file(modules, path, file.st_size));
}

uint64_t
gputop_modules_place(struct gputop_modules *modules, pid_t pid,
		     const struct gputop_cpu_mapping *mapping)
{
	const struct gputop_module *module = module_of(modules, pid, mapping);
	GElf_Phdr segment;

	for (int i = 0; module && module->elf && gelf_getphdr(module->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    mapping->offset < segment.p_offset + segment.p_filesz &&
		    segment.p_offset < mapping->offset + (mapping->end - mapping->begin))
			return module->bias + segment.p_vaddr - segment.p_offset + mapping->offset -
			       mapping->begin;
	}
	return 0;
}

/* Of a function's aliases, the plainest public one is the name that people know. */
static uint32_t
rank_of(const char *name, const GElf_Sym *symbol)
{
	uint32_t underscores = (uint32_t)strspn(name, "_");
	bool is_public = GELF_ST_BIND(symbol->st_info) != STB_LOCAL;

	return (symbol->st_size ? 32U : 0U) + (is_public ? 16U : 0U) +
	       (underscores < 8 ? 8 - underscores : 0);
}

static void
load_symbols(struct gputop_module *module)
{
	int count = dwfl_module_getsymtab(module->handle);

	module->has_symbols = true;
	for (int i = 1; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		GElf_Word section;
		const char *name = dwfl_module_getsym_info(module->handle, i, &symbol, &address,
							   &section, NULL, NULL);

		if (!name || !*name || section == SHN_UNDEF || !symbol.st_size ||
		    (GELF_ST_TYPE(symbol.st_info) != STT_FUNC &&
		     GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC))
			continue;
		gputop_symbols_add(&module->symbols,
				   (struct gputop_symbol){ address, address + symbol.st_size, name,
							   rank_of(name, &symbol) });
	}
}

struct gputop_cpu_site *
gputop_modules_unnamed_site(struct gputop_modules *modules, const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *file = slash ? slash + 1 : path, *version = strstr(file, ".so.");
	char name[NAME_MAX + 3];

	/* Without its version, a driver's row still matches after an upgrade. */
	snprintf(name, sizeof(name), "[%.*s]", version ? (int)(version - file) + 3 : NAME_MAX,
		 file);
	return gputop_sites_add(&modules->sites,
				(struct gputop_cpu_site){ *path == '[' ? path : name, path });
}

/*
 * clang writes no .debug_aranges, which DWARF 5 (section 6.1.2) leaves optional, and which is all
 * that dwarf_addrdie() looks at (sourceware bug 22288).
 */
static bool
find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit)
{
	Dwarf_CU *cursor = NULL;

	if (dwarf_addrdie(dwarf, address, unit))
		return true;
	while (dwarf_get_units(dwarf, cursor, &cursor, NULL, NULL, unit, NULL) == 0) {
		if (dwarf_haspc(unit, address) > 0)
			return true;
	}
	return false;
}

static void
find_line(const struct gputop_module *module, uint64_t address, struct gputop_cpu_site *site)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(module->handle, &bias);
	Dwarf_Die unit;
	int number;

	if (!dwarf || !find_unit(dwarf, address - bias, &unit))
		return;

	Dwarf_Line *line = dwarf_getsrc_die(&unit, address - bias);
	if (line && dwarf_lineno(line, &number) == 0 && number > 0 &&
	    (site->file = dwarf_linesrc(line, NULL, NULL)))
		site->line = (uint32_t)number;
}

static int
compare_lines(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static struct gputop_cpu_site *
site_with_line(struct gputop_modules *modules, struct gputop_module *module, uint64_t address,
	       struct gputop_cpu_site *function)
{
	struct line **known = tfind(&(struct line){ address }, &module->lines, compare_lines);
	struct gputop_cpu_site site = { function->function, function->module };

	if (known)
		return (*known)->site;

	struct line *line = malloc(sizeof(*line));
	if (!line)
		return function;
	find_line(module, address, &site);
	*line = (struct line){ address, gputop_sites_add(&modules->sites, site) };
	if (line->site && tsearch(line, &module->lines, compare_lines))
		return line->site;
	free(line);
	return function;
}

struct gputop_cpu_site *
gputop_modules_site(struct gputop_modules *modules, uint64_t address, bool with_line)
{
	uint64_t number = (address - FIRST_ADDRESS) / MODULE_BYTES;

	if (number >= modules->count || !modules->items[number]->elf)
		return NULL;

	struct gputop_module *module = modules->items[number];
	if (!module->has_symbols)
		load_symbols(module);

	struct gputop_symbol *symbol = gputop_symbols_find(&module->symbols, address);
	if (!symbol) {
		if (!module->unnamed)
			module->unnamed = gputop_modules_unnamed_site(modules, module->path);
		return module->unnamed;
	}

	struct gputop_cpu_site *site = gputop_symbol_site(symbol, module->path, &modules->sites);
	return site && with_line ? site_with_line(modules, module, address, site) : site;
}

#include "query/cpu/module.h"
#include "util/clock.h"
#include "util/memory.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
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
	struct gputop_modules *modules = gputop_alloc(1, sizeof(*modules));

	if (!(modules->dwfl = dwfl_begin(&callbacks))) {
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
		gputop_symbols_free(&modules->items[i]->api_slots);
		gputop_index_free(&modules->items[i]->addresses);
		if (modules->items[i]->fd >= 0)
			close(modules->items[i]->fd);
		free(modules->items[i]->known);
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

/* A distribution's files are only ever replaced by renaming. */
static bool
is_packaged(const char *path)
{
	return !strncmp(path, "/usr/lib", 8) || !strncmp(path, "/usr/bin/", 9);
}

/*
 * Reading a mapped file that was cut short, as `cp` does to its target, raises SIGBUS: see mmap(2).
 * So a file that is not packaged is read piece by piece, or copied while there is room.
 */
static Elf *
open_file(struct gputop_modules *modules, struct gputop_module *module, const char *path)
{
	bool by_piece = !is_packaged(path) && modules->copies_nothing;
	bool copies = !is_packaged(path) && !by_piece &&
		      module->file.st_size <= MAX_COPIED_BYTES - modules->copied_bytes;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return NULL;
	modules->copied_bytes += copies ? module->file.st_size : 0;

	Elf *elf = elf_begin(fd, copies || by_piece ? ELF_C_READ : ELF_C_READ_MMAP_PRIVATE, NULL);
	if (elf &&
	    (elf_kind(elf) != ELF_K_ELF || (!by_piece && elf_cntl(elf, ELF_C_FDREAD) != 0))) {
		elf_end(elf);
		elf = NULL;
	}
	if (elf && by_piece)
		module->fd = fd;
	else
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

void
gputop_read_build_id(Elf *elf, char text[GPUTOP_BUILD_ID_TEXT_BYTES])
{
	const void *bits;
	ssize_t count = elf && elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &bits) : 0;

	*text = '\0';
	for (ssize_t i = 0; 2 * count < GPUTOP_BUILD_ID_TEXT_BYTES && i < count; i++)
		snprintf(text + 2 * i, 3, "%02x", ((const unsigned char *)bits)[i]);
}

/* `path` is what the process calls the file, and `our_path` where we find it; NULL for the vDSO. */
static struct gputop_module *
add_module(struct gputop_modules *modules, const char *path, const char *our_path,
	   const struct stat *file)
{
	uint64_t begin = FIRST_ADDRESS + modules->count * MODULE_BYTES;
	void **data;

	if (modules->count == GPUTOP_MAX_MODULES)
		return NULL;

	struct gputop_module *module = gputop_alloc(1, sizeof(*module));
	*module = (struct gputop_module){ gputop_strdup(path), *file, .fd = -1 };
	modules->items[modules->count++] = module;

	Elf *elf = our_path ? open_file(modules, module, our_path) : open_vdso();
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
	gputop_read_build_id(module->elf, module->build_id);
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
	return add_module(modules, mapping->path, is_vdso ? NULL : path, &file);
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

uint64_t
gputop_modules_open(struct gputop_modules *modules, const char *path)
{
	struct stat file;
	const struct gputop_module *module =
		is_file(path, &file) ? add_module(modules, path, path, &file) : NULL;

	return module && module->elf ? module->bias : 0;
}

struct gputop_module *
gputop_modules_find(const struct gputop_modules *modules, uint64_t address)
{
	uint64_t number = (address - FIRST_ADDRESS) / MODULE_BYTES;

	return number < modules->count && modules->items[number]->elf ? modules->items[number]
								      : NULL;
}

int64_t
gputop_modules_rewritten_ns(const struct gputop_modules *modules, uint64_t address,
			    const struct gputop_cpu_mapping *mapping)
{
	const struct gputop_module *module = gputop_modules_find(modules, address);
	struct stat file;

	if (!module || is_packaged(mapping->path) || !is_file(mapping->path, &file) ||
	    file.st_ino != mapping->inode || same_file(&file, &module->file))
		return 0;
	return file.st_ctim.tv_sec * GPUTOP_NS_PER_S + file.st_ctim.tv_nsec -
	       gputop_clock_ns(CLOCK_REALTIME) + gputop_now_ns();
}

bool
gputop_module_read(const struct gputop_module *module, uint64_t address, void *bytes, size_t size)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
		uint64_t within = address - module->bias - segment.p_vaddr;
		uint64_t offset = segment.p_offset + within;
		size_t file_bytes;

		if (segment.p_type != PT_LOAD || within >= segment.p_filesz ||
		    segment.p_filesz - within < size)
			continue;
		if (module->fd >= 0)
			return pread(module->fd, bytes, size, (off_t)offset) == (ssize_t)size;

		const char *file = elf_rawfile(module->elf, &file_bytes);
		if (!file || offset > file_bytes || file_bytes - offset < size)
			return false;
		memcpy(bytes, file + offset, size);
		return true;
	}
	return false;
}

/* The sorted table of .eh_frame_hdr (Linux Standard Base, 10.6.2), as every linker encodes it. */
static uint64_t
search_frame_table(const struct gputop_module *module, uint64_t table, uint64_t address)
{
	struct {
		uint8_t version, frame_encoding, count_encoding, entry_encoding;
		int32_t frames;
		uint32_t count;
	} header;
	int32_t entry[2]; /* the function, and its description */
	uint64_t start = 0;

	if (!gputop_module_read(module, table, &header, sizeof(header)) || header.version != 1 ||
	    header.count_encoding != DW_EH_PE_udata4 ||
	    header.entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return 0;
	for (uint64_t low = 0, high = header.count; low < high;) {
		uint64_t middle = low + (high - low) / 2;

		if (!gputop_module_read(module, table + sizeof(header) + middle * sizeof(entry),
					entry, sizeof(entry)))
			return 0;
		if (table + (uint64_t)entry[0] <= address) {
			start = table + (uint64_t)entry[0];
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return start;
}

uint64_t
gputop_module_function_start(const struct gputop_module *module, uint64_t address)
{
	Dwarf_Addr bias;
	Dwarf_CFI *tables = dwfl_module_eh_cfi(module->handle, &bias);
	Dwarf_Frame *frame;
	GElf_Phdr segment;

	/* The table has no ends, so libdw says whether any function holds the address. */
	if (!tables || dwarf_cfi_addrframe(tables, address - bias, &frame) != 0)
		return 0;
	free(frame);
	for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
		if (segment.p_type == PT_GNU_EH_FRAME)
			return search_frame_table(module, module->bias + segment.p_vaddr, address);
	}
	return 0;
}

/* One ELF file, for the files that open it, name its code and read its instructions. */
#pragma once

#include "query/cpu/modules.h"

#include <sys/stat.h>

#define GPUTOP_BUILD_ID_TEXT_BYTES 129

struct gputop_module {
	char *path;
	struct stat file;
	int fd;   /* -1 unless the file is read piece by piece */
	Elf *elf; /* libdw's */
	Dwfl_Module *handle;
	Dwarf_Addr bias; /* a shared address less the file's own */
	char build_id[GPUTOP_BUILD_ID_TEXT_BYTES];
	bool has_symbols, has_api_slots;
	struct gputop_symbols symbols;
	struct gputop_symbols api_slots; /* the pointers through which it calls GL or Vulkan */
	struct gputop_index addresses;   /* those that were looked up, which number `known` */
	struct gputop_known_address *known;
};

/* In hexadecimal; empty if the file, which may be NULL, has none. */
void gputop_read_build_id(Elf *elf, char text[GPUTOP_BUILD_ID_TEXT_BYTES]);

/* Returns the readable module at a shared address, or NULL. */
struct gputop_module *gputop_modules_find(const struct gputop_modules *modules, uint64_t address);

/* Copies bytes that the file has at a shared address. Returns false if it has not all of them. */
bool gputop_module_read(const struct gputop_module *module, uint64_t address, void *bytes,
			size_t size);

/* The shared address of the function that holds `address`, by the unwind table; else 0. */
uint64_t gputop_module_function_start(const struct gputop_module *module, uint64_t address);

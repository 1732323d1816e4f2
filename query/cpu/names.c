#include "query/cpu/names.h"

#include "query/cpu/instructions.h"
#include "util/clock.h"
#include "util/memory.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What has been found out about one address. Each part is made on first use. */
struct gputop_known_address {
	struct gputop_cpu_site *function, *line;
	bool has_called_api;
	const char *called_api;
};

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
	char *label = gputop_cpu_module_label(path);
	struct gputop_cpu_site *site =
		gputop_sites_add(&modules->sites, (struct gputop_cpu_site){ label, path });

	free(label);
	return site;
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

static struct gputop_known_address *
recall(struct gputop_module *module, uint64_t address)
{
	size_t count = module->addresses.count;
	uint32_t number = gputop_index_add(&module->addresses, &address, sizeof(address));

	return number == count ? GPUTOP_APPEND(module->known, count) : &module->known[number];
}

/* Keeps what `gputop symbolize` needs to name the site later. */
static void
keep_address(const struct gputop_module *module, uint64_t address, struct gputop_cpu_site *site)
{
	if (*module->build_id && address - module->bias <= UINT32_MAX) {
		site->address = (uint32_t)(address - module->bias);
		site->build_id = module->build_id;
	}
}

/* A stripped driver stays whole: its users want its total, and can do nothing about its parts. */
static struct gputop_cpu_site *
function_site(struct gputop_modules *modules, struct gputop_module *module, uint64_t address)
{
	if (!module->has_symbols)
		load_symbols(module);

	struct gputop_symbol *symbol = gputop_symbols_find(&module->symbols, address);
	if (symbol)
		return gputop_symbol_site(symbol, module->path, &modules->sites);

	struct gputop_cpu_site *whole = gputop_modules_unnamed_site(modules, module->path);
	uint64_t start = *module->path != '/' || gputop_code_is_graphics(whole->owner)
				 ? 0
				 : gputop_module_function_start(module, address);
	if (!start)
		return whole;

	char name[NAME_MAX + 20];
	struct gputop_cpu_site site = { name, module->path };
	snprintf(name, sizeof(name), "%s+0x%" PRIx64, strrchr(module->path, '/') + 1,
		 start - module->bias);
	keep_address(module, start, &site);
	return gputop_sites_add(&modules->sites, site);
}

static struct gputop_cpu_site *
line_site(struct gputop_modules *modules, const struct gputop_module *module, uint64_t address,
	  const struct gputop_cpu_site *function)
{
	struct gputop_cpu_site site = { function->function, function->module };

	find_line(module, address, &site);
	if (!site.file && *module->path == '/' && !gputop_code_is_graphics(function->owner))
		keep_address(module, address, &site);
	return gputop_sites_add(&modules->sites, site);
}

struct gputop_cpu_site *
gputop_modules_site(struct gputop_modules *modules, uint64_t address, bool with_line)
{
	struct gputop_module *module = gputop_modules_find(modules, address);

	if (!module)
		return NULL;

	struct gputop_known_address *known = recall(module, address);
	if (!known->function)
		known->function = function_site(modules, module, address);
	if (with_line && !known->line)
		known->line = line_site(modules, module, address, known->function);
	return with_line ? known->line : known->function;
}

/* Loaders keep a function's address in a variable that is named after it. */
static void
add_api_slot(struct gputop_modules *modules, struct gputop_module *module, uint64_t address,
	     const char *name)
{
	static const char *const prefixes[][2] = {
		{ "", "" }, { "glad_", "" }, { "epoxy_", "" }, { "__glew", "gl" }
	};

	for (size_t i = 0; name && i < GPUTOP_COUNT(prefixes); i++) {
		struct gputop_index *texts = &modules->sites.texts;
		size_t length = strlen(prefixes[i][0]);
		char api[128];

		if (strncmp(name, prefixes[i][0], length) != 0)
			continue;
		snprintf(api, sizeof(api), "%s%.100s", prefixes[i][1], name + length);
		if (gputop_code_is_api_function(api))
			gputop_symbols_add(
				&module->api_slots,
				(struct gputop_symbol){
					address, address + 1,
					gputop_index_key(
						texts,
						gputop_index_add(texts, api, strcspn(api, "@"))) });
	}
}

static void
add_imports(struct gputop_modules *modules, struct gputop_module *module, Elf_Scn *section,
	    Elf_Scn *table)
{
	Elf_Data *relocations = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
	GElf_Shdr header;
	GElf_Rela relocation;
	GElf_Sym symbol;

	if (!relocations || !symbols || !gelf_getshdr(table, &header))
		return;
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		if (GELF_R_SYM(relocation.r_info) &&
		    gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
			add_api_slot(modules, module, module->bias + relocation.r_offset,
				     elf_strptr(module->elf, header.sh_link, symbol.st_name));
	}
}

static void
load_api_slots(struct gputop_modules *modules, struct gputop_module *module)
{
	int count = dwfl_module_getsymtab(module->handle);
	GElf_Shdr header;

	module->has_api_slots = true;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section));) {
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
			add_imports(modules, module, section,
				    elf_getscn(module->elf, header.sh_link));
	}
	for (int i = 1; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		const char *name = dwfl_module_getsym_info(module->handle, i, &symbol, &address,
							   NULL, NULL, NULL);

		if (name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
			add_api_slot(modules, module, address, name);
	}
}

const char *
gputop_modules_called_api(struct gputop_modules *modules, uint64_t return_address)
{
	struct gputop_module *module = gputop_modules_find(modules, return_address);

	if (!module)
		return NULL;

	struct gputop_known_address *known = recall(module, return_address);
	if (known->has_called_api)
		return known->called_api;
	known->has_called_api = true;

	uint64_t slot = gputop_called_slot(module, return_address);
	if (slot && !module->has_api_slots)
		load_api_slots(modules, module);

	const struct gputop_symbol *symbol = gputop_symbols_find(&module->api_slots, slot);
	return known->called_api = symbol ? symbol->name : NULL;
}

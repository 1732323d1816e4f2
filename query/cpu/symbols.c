#include "query/cpu/symbols.h"

#include "query/cpu/rust.h"
#include "util/clock.h"
#include "util/memory.h"

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static int
compare_sites(const void *left, const void *right)
{
	const struct gputop_cpu_site *a = left, *b = right;
	int order = (a->line > b->line) - (a->line < b->line);

	if (!order)
		order = (a->address > b->address) - (a->address < b->address);
	if (!order)
		order = strcmp(a->function, b->function);
	if (!order)
		order = strcmp(a->module, b->module);
	if (!order)
		order = strcmp(a->build_id ? a->build_id : "", b->build_id ? b->build_id : "");
	return order ? order : strcmp(a->file ? a->file : "", b->file ? b->file : "");
}

struct gputop_cpu_site *
gputop_sites_add(struct gputop_sites *sites, struct gputop_cpu_site site)
{
	struct gputop_cpu_site **known = tfind(&site, &sites->tree, compare_sites);
	const char **texts[] = { &site.function, &site.module, &site.file, &site.build_id };

	if (known)
		return *known;
	for (size_t i = 0; i < GPUTOP_COUNT(texts); i++) {
		if (*texts[i])
			*texts[i] = gputop_index_key(
				&sites->texts,
				gputop_index_add(&sites->texts, *texts[i], strlen(*texts[i])));
	}

	struct gputop_cpu_site *copy = gputop_alloc(1, sizeof(*copy));
	*copy = site;
	copy->owner = gputop_code_owner(site.module);
	copy->memo = 0;
	tsearch(copy, &sites->tree, compare_sites);
	return copy;
}

void
gputop_sites_free(struct gputop_sites *sites)
{
	tdestroy(sites->tree, free);
	sites->tree = NULL;
	gputop_index_free(&sites->texts);
}

void
gputop_symbols_add(struct gputop_symbols *symbols, struct gputop_symbol symbol)
{
	*GPUTOP_APPEND(symbols->items, symbols->count) = symbol;
	symbols->sorted = false;
}

static int
compare_symbols(const void *left, const void *right)
{
	const struct gputop_symbol *a = left, *b = right;

	if (a->begin != b->begin)
		return a->begin < b->begin ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;

	/* The last alias wins: free, not cfree. A version after @ is no part of the name. */
	size_t a_length = strcspn(a->name, "@"), b_length = strcspn(b->name, "@");
	return a_length != b_length ? (a_length > b_length ? -1 : 1) : strcmp(b->name, a->name);
}

struct gputop_symbol *
gputop_symbols_find(struct gputop_symbols *symbols, uint64_t address)
{
	size_t low = 0, high = symbols->count;

	if (!symbols->sorted && symbols->count)
		qsort(symbols->items, symbols->count, sizeof(*symbols->items), compare_symbols);
	symbols->sorted = true;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->items[middle].begin <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < symbols->items[low - 1].end ? &symbols->items[low - 1] : NULL;
}

static char *(*demangler)(const char *name, char *buffer, size_t *size, int *status);

/* Loaded on demand: a machine that runs C++ programs has it, and others need not. */
static void
load_demangler(void)
{
	void *library = dlopen("libstdc++.so.6", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);

	if (library)
		*(void **)&demangler = dlsym(library, "__cxa_demangle");
}

/* Takes over `name`, and returns it or its readable form. */
static char *
demangle(char *name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	char *readable = gputop_demangle_rust(name);
	int status;

	if (!readable && !strncmp(name, "_Z", 2)) {
		pthread_once(&once, load_demangler);
		readable = demangler ? demangler(name, NULL, NULL, &status) : NULL;
	}
	if (!readable)
		return name;
	free(name);
	return readable;
}

/* A probe's stand-in for a function goes by that function's name, without a suffix like ".cold". */
static char *
hooked_name(const char *name, const char *module)
{
	static const char *const prefixes[][2] = { { "gputop_hook_", "" },
						   { "gputop_handle_", "" },
						   { "whole_", "" },
						   { "hook_", "vk" } };

	for (size_t i = 0; i < GPUTOP_COUNT(prefixes); i++) {
		size_t length = strlen(prefixes[i][0]);

		if (!strncmp(name, prefixes[i][0], length) &&
		    gputop_code_owner(module) == GPUTOP_CODE_PROBE)
			return gputop_format("%s%.*s", prefixes[i][1],
					     (int)strcspn(name + length, "."), name + length);
	}
	return NULL;
}

struct gputop_cpu_site *
gputop_symbol_site(struct gputop_symbol *symbol, const char *module, struct gputop_sites *sites)
{
	if (symbol->site)
		return symbol->site;

	char *name = hooked_name(symbol->name, module);
	/* An ELF symbol can end in @VERSION. A JIT's names are free text. */
	if (!name)
		name = demangle(gputop_format("%.*s",
					      (int)strcspn(symbol->name, *module == '/' ? "@" : ""),
					      symbol->name));
	symbol->site = gputop_sites_add(sites, (struct gputop_cpu_site){ name, module });
	free(name);
	return symbol->site;
}

void
gputop_symbols_free(struct gputop_symbols *symbols)
{
	free(symbols->items);
	*symbols = (struct gputop_symbols){ 0 };
}

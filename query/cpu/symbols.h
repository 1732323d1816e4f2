/* Named ranges of code, and the sites that they turn into. */
#pragma once

#include "protocol/cpu_events.h"
#include "util/index.h"

/* The set of all sites. A zeroed struct is empty. */
struct gputop_sites {
	void *tree;
	struct gputop_index texts;
};

/* Finds the site that equals `site`, or adds a copy. */
struct gputop_cpu_site *gputop_sites_add(struct gputop_sites *sites, struct gputop_cpu_site site);
void gputop_sites_free(struct gputop_sites *sites);

struct gputop_symbol {
	uint64_t begin, end;
	const char *name;
	uint32_t rank;                /* of symbols at one address, the highest counts */
	struct gputop_cpu_site *site; /* made on first use */
};

/* A zeroed struct is empty. It does not own the names. */
struct gputop_symbols {
	struct gputop_symbol *items;
	size_t count;
	bool sorted;
};

void gputop_symbols_add(struct gputop_symbols *symbols, struct gputop_symbol symbol);

/* Returns the symbol that holds `address`, or NULL. It is good until the next is added. */
struct gputop_symbol *gputop_symbols_find(struct gputop_symbols *symbols, uint64_t address);

/* The symbol's site in `module`, with its name demangled. */
struct gputop_cpu_site *gputop_symbol_site(struct gputop_symbol *symbol, const char *module,
					   struct gputop_sites *sites);

void gputop_symbols_free(struct gputop_symbols *symbols);

/* A JIT compiler's perf map. */
#include "query/cpu/jit_map.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gputop_jit_map map = { 0 };
	struct gputop_sites sites = { 0 };

	/* Half of it first, as if it were still being written. */
	for (size_t parts = 2; parts > 0 && size > 1; parts--) {
		FILE *file = fmemopen((void *)data, size / parts, "r");

		gputop_jit_map_read(&map, file);
		fclose(file);
		gputop_symbols_find(&map.symbols, 0);
	}
	for (size_t i = 0; i < map.symbols.count; i++) {
		struct gputop_symbol *found =
			gputop_symbols_find(&map.symbols, map.symbols.items[i].begin);

		if (!found || !gputop_symbol_site(found, GPUTOP_CPU_JIT, &sites))
			abort();
	}
	gputop_sites_free(&sites);
	gputop_jit_map_free(&map);
	return 0;
}

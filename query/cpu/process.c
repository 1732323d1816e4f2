#include "query/cpu/process.h"

#include "util/clock.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define JIT_REREAD_NS (50 * GPUTOP_NS_PER_MS)

/* What is left of a mapping that later ones may have cut into. */
struct gputop_region {
	uint64_t begin, end;
	struct gputop_cpu_mapping *mapping;
	bool placed;
	uint64_t shift;       /* once placed: see gputop_modules_place() */
	int64_t rewritten_ns; /* from when it is another file's; or 0 */
};

/* The index of the first region that ends after `address`. */
static size_t
search(const struct gputop_process *process, uint64_t address)
{
	size_t low = 0, high = process->region_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (process->regions[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct gputop_region *
region_at(const struct gputop_process *process, uint64_t address)
{
	size_t index = search(process, address);

	return index < process->region_count && process->regions[index].begin <= address
		       ? &process->regions[index]
		       : NULL;
}

/* Inserts a region, with its own copy of the mapping. */
static void
insert(struct gputop_process *process, size_t index, struct gputop_region region)
{
	size_t size = sizeof(*region.mapping) + strlen(region.mapping->path) + 1;

	if (process->region_count == GPUTOP_MAX_REGIONS)
		return;
	region.mapping = memcpy(gputop_alloc(1, size), region.mapping, size);

	struct gputop_region *last = GPUTOP_APPEND(process->regions, process->region_count);
	struct gputop_region *slot = &process->regions[index];
	memmove(slot + 1, slot, (size_t)(last - slot) * sizeof(*slot));
	*slot = region;
}

static void
unmap(struct gputop_process *process, uint64_t begin, uint64_t end)
{
	size_t index = search(process, begin);

	while (index < process->region_count && process->regions[index].begin < end) {
		struct gputop_region *region = &process->regions[index], rest = *region;

		if (region->begin < begin) {
			region->end = begin;
			rest.begin = end;
			index++;
			if (rest.end > end)
				insert(process, index, rest);
		} else if (region->end > end) {
			region->begin = end;
		} else {
			free(region->mapping);
			memmove(region, region + 1,
				(--process->region_count - index) * sizeof(*region));
		}
	}
}

void
gputop_process_map(struct gputop_process *process, const struct gputop_cpu_mapping *mapping)
{
	struct gputop_region *known = region_at(process, mapping->begin);

	if (mapping->end <= mapping->begin)
		return;
	/* A library that is rebuilt and loaded again often gets the same address and inode. */
	if (known && known->begin == mapping->begin && known->end == mapping->end &&
	    known->mapping->inode == mapping->inode && known->mapping->offset == mapping->offset) {
		if (known->shift && !known->rewritten_ns)
			known->rewritten_ns = gputop_modules_rewritten_ns(
				process->modules, known->begin + known->shift, mapping);
		return;
	}
	unmap(process, mapping->begin, mapping->end);
	insert(process, search(process, mapping->begin),
	       (struct gputop_region){ mapping->begin, mapping->end,
				       (struct gputop_cpu_mapping *)mapping });
}

void
gputop_process_inherit(struct gputop_process *child, const struct gputop_process *parent)
{
	gputop_process_clear(child);
	for (size_t i = 0; i < parent->region_count; i++)
		insert(child, child->region_count, parent->regions[i]);
}

void
gputop_process_clear(struct gputop_process *process)
{
	for (size_t i = 0; i < process->region_count; i++)
		free(process->regions[i].mapping);
	free(process->regions);
	process->regions = NULL;
	process->region_count = 0;
	gputop_jit_map_free(&process->jit);
}

/* The kernel calls anonymous memory "//anon" in its records, and nothing in /proc. */
static bool
is_anonymous(const char *path)
{
	if (*path == '[')
		return strncmp(path, "[v", 2) != 0; /* [vdso] and [vsyscall] */
	return *path != '/' || !strncmp(path, "//anon", 6) || !strncmp(path, "/memfd:", 7) ||
	       !strncmp(path, "/dev/zero", 9) || !strncmp(path, "/anon_hugepage", 14);
}

uint64_t
gputop_process_share(struct gputop_process *process, uint64_t value)
{
#ifdef __aarch64__
	/* A return address can carry a signature in its top bits. */
	uint64_t address = value & ((UINT64_C(1) << 48) - 1);
#else
	uint64_t address = value;
#endif
	struct gputop_region *region = region_at(process, address);

	if (!region)
		return value;
	if (region->rewritten_ns && process->now_ns >= region->rewritten_ns)
		*region = (struct gputop_region){ region->begin, region->end, region->mapping };
	if (!region->placed && !is_anonymous(region->mapping->path))
		region->shift =
			gputop_modules_place(process->modules, process->pid, region->mapping);
	region->placed = true;
	return address + region->shift;
}

static struct gputop_cpu_site *
jit_site(struct gputop_process *process, uint64_t address)
{
	struct gputop_sites *sites = &process->modules->sites;
	int64_t now_ns = gputop_now_ns();

	if (now_ns - process->jit_read_ns > JIT_REREAD_NS) {
		gputop_jit_map_update(&process->jit, process->pid);
		process->jit_read_ns = gputop_now_ns();
	}

	struct gputop_symbol *symbol = gputop_symbols_find(&process->jit.symbols, address);
	if (symbol)
		return gputop_symbol_site(symbol, GPUTOP_CPU_JIT, sites);
	return gputop_modules_unnamed_site(process->modules, GPUTOP_CPU_JIT);
}

struct gputop_cpu_site *
gputop_process_site(struct gputop_process *process, uint64_t address, bool with_line)
{
	struct gputop_cpu_site *site = gputop_modules_site(process->modules, address, with_line);
	const struct gputop_region *region = site ? NULL : region_at(process, address);

	if (!region)
		return site;
	if (is_anonymous(region->mapping->path))
		return jit_site(process, address);
	return gputop_modules_unnamed_site(process->modules, region->mapping->path);
}

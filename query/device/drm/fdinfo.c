#include "query/device/drm/fdinfo.h"

#include "util/clock.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ABSENT GPUTOP_FDINFO_ABSENT
#define MAX_REGIONS 24U
#define BLANKS " \t\r"

struct region {
	const char *name;
	uint64_t resident;
	uint64_t memory; /* amdgpu's older name for the same thing */
	uint64_t total;
	uint64_t shared;
};

struct parse {
	struct gputop_fdinfo *info;
	struct region regions[MAX_REGIONS];
	size_t region_count;
};

struct fdinfo_unit {
	const char *name; /* NULL ends a list */
	uint64_t scale;
};

static const struct fdinfo_unit plain[] = { { "", 1 }, { NULL } };
static const struct fdinfo_unit times[] = { { "ns", 1 }, { NULL } };
static const struct fdinfo_unit sizes[] = {
	{ "", 1 }, { "KiB", 1 << 10 }, { "MiB", 1 << 20 }, { NULL }
};
static const struct fdinfo_unit rates[] = {
	{ "", 1 }, { "Hz", 1 }, { "KHz", 1000 }, { "MHz", 1000000 }, { NULL }
};

#define ENGINE(member) true, offsetof(struct gputop_fdinfo_engine, member)
#define REGION(member) false, offsetof(struct region, member)

/* Where one prefix starts with another, the longer is first. */
static const struct key {
	const char *prefix;
	const struct fdinfo_unit *units;
	bool of_engine;
	size_t offset;
} keys[] = {
	{ "drm-engine-capacity-", plain, ENGINE(capacity) },
	{ "drm-engine-", times, ENGINE(busy_ns) },
	{ "drm-cycles-", plain, ENGINE(cycles) },
	{ "drm-total-cycles-", plain, ENGINE(total_cycles) },
	{ "drm-maxfreq-", rates, ENGINE(max_hz) },
	{ "drm-curfreq-", rates, ENGINE(current_hz) },
	{ "drm-resident-", sizes, REGION(resident) },
	{ "drm-memory-", sizes, REGION(memory) },
	{ "drm-total-", sizes, REGION(total) },
	{ "drm-shared-", sizes, REGION(shared) },
};

static uint64_t
parse_number(const char *text, const struct fdinfo_unit *units)
{
	uint64_t number;
	char *end;

	if (!isdigit((unsigned char)*text))
		return ABSENT;
	errno = 0;
	number = strtoull(text, &end, 10);
	end += strspn(end, BLANKS);
	for (; !errno && units->name; units++)
		if (strcmp(end, units->name) == 0)
			return __builtin_mul_overflow(number, units->scale, &number) ? ABSENT
										     : number;
	return ABSENT;
}

/* Copies a name if it fits. A cut one could be mistaken for another. */
static bool
copy_name(char *name, size_t size, const char *text)
{
	if (strlen(text) >= size)
		return false;
	memcpy(name, text, strlen(text) + 1);
	return true;
}

static void *
find_engine(struct gputop_fdinfo *info, const char *name)
{
	struct gputop_fdinfo_engine engine = { "", ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT };

	for (size_t i = 0; i < info->engine_count; i++)
		if (strcmp(info->engines[i].name, name) == 0)
			return &info->engines[i];
	if (info->engine_count == GPUTOP_FDINFO_ENGINES ||
	    !copy_name(engine.name, sizeof(engine.name), name))
		return NULL;
	info->engines[info->engine_count] = engine;
	return &info->engines[info->engine_count++];
}

static void *
find_region(struct parse *parse, const char *name)
{
	for (size_t i = 0; i < parse->region_count; i++)
		if (strcmp(parse->regions[i].name, name) == 0)
			return &parse->regions[i];
	if (parse->region_count == MAX_REGIONS)
		return NULL;
	parse->regions[parse->region_count] =
		(struct region){ name, ABSENT, ABSENT, ABSENT, ABSENT };
	return &parse->regions[parse->region_count++];
}

static void
parse_counter(struct parse *parse, const char *name, const char *value)
{
	for (const struct key *key = keys; key < keys + GPUTOP_COUNT(keys); key++) {
		size_t length = strlen(key->prefix);
		uint64_t number;
		char *owner;

		if (strncmp(name, key->prefix, length) != 0)
			continue;
		number = parse_number(value, key->units);
		if (number == ABSENT || !name[length])
			return;
		owner = key->of_engine ? find_engine(parse->info, name + length)
				       : find_region(parse, name + length);
		if (owner)
			memcpy(owner + key->offset, &number, sizeof(number));
		return;
	}
}

static void
parse_line(struct parse *parse, char *line)
{
	struct gputop_fdinfo *info = parse->info;
	char *value = strchr(line, ':');

	if (!value)
		return;
	*value++ = '\0';
	value += strspn(value, BLANKS);
	for (char *end = value + strlen(value); end > value && strchr(BLANKS, end[-1]); end--)
		end[-1] = '\0';
	if (strcmp(line, "drm-driver") == 0)
		copy_name(info->driver, sizeof(info->driver), value);
	else if (strcmp(line, "drm-pdev") == 0)
		copy_name(info->pdev, sizeof(info->pdev), value);
	else if (strcmp(line, "drm-client-id") == 0)
		info->client_id = parse_number(value, plain);
	else if (!strpbrk(line, BLANKS))
		parse_counter(parse, line, value);
}

static bool
is_device_memory(const struct region *region)
{
	return strncmp(region->name, "vram", 4) == 0 || strncmp(region->name, "local", 5) == 0;
}

static void
add_bytes(double *sum, uint64_t bytes)
{
	if (bytes != ABSENT)
		*sum = (isnan(*sum) ? 0 : *sum) + (double)bytes;
}

static void
sum_memory(const struct parse *parse)
{
	bool has_own = false;

	for (size_t i = 0; i < parse->region_count; i++)
		has_own |= is_device_memory(&parse->regions[i]);
	for (size_t i = 0; i < parse->region_count; i++) {
		const struct region *region = &parse->regions[i];
		uint64_t resident = region->resident != ABSENT ? region->resident : region->memory;

		if (resident == ABSENT)
			resident = region->total;
		if (!has_own || is_device_memory(region)) {
			add_bytes(&parse->info->resident_bytes, resident);
			add_bytes(&parse->info->shared_bytes, region->shared);
		} else if (strcmp(region->name, "gtt") == 0) {
			add_bytes(&parse->info->gtt_bytes, resident);
			add_bytes(&parse->info->gtt_shared_bytes, region->shared);
		}
	}
}

bool
gputop_fdinfo_parse(char *text, struct gputop_fdinfo *info)
{
	struct parse parse = { .info = info };

	*info = (struct gputop_fdinfo){ .client_id = ABSENT,
					.resident_bytes = NAN,
					.shared_bytes = NAN };
	for (char *line; (line = strsep(&text, "\n"));)
		parse_line(&parse, line);
	sum_memory(&parse);
	return *info->driver != '\0';
}

static double
advance(uint64_t before, uint64_t *now)
{
	if (before == ABSENT || *now == ABSENT)
		return NAN;
	if (*now < before)
		*now = before;
	return (double)(*now - before);
}

double
gputop_fdinfo_busy_pct(const struct gputop_fdinfo_engine *before, struct gputop_fdinfo_engine *now,
		       int64_t elapsed_ns)
{
	double busy_ns = advance(before->busy_ns, &now->busy_ns);
	double cycles = advance(before->cycles, &now->cycles);
	double total_cycles = advance(before->total_cycles, &now->total_cycles);
	double capacity = now->capacity == ABSENT || now->capacity == 0 ? 1 : (double)now->capacity;
	double share = NAN;

	if (total_cycles > 0)
		share = cycles / total_cycles;
	else if (!isnan(busy_ns))
		share = busy_ns / (double)elapsed_ns;
	else if (now->max_hz != ABSENT)
		share = cycles * GPUTOP_NS_PER_S / ((double)now->max_hz * (double)elapsed_ns);
	return isfinite(share) ? fmin(100 * share / capacity, 100) : NAN;
}

#include "query/cpu/jit_map.h"

#include "util/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINE_BYTES 4096

static void
add_line(struct gputop_jit_map *map, const char *line)
{
	char *size_at, *name_at;
	uint64_t begin = strtoull(line, &size_at, 16);
	uint64_t size = strtoull(size_at, &name_at, 16);

	if (size_at == line || *size_at != ' ' || *name_at != ' ' || begin + size <= begin)
		return;
	name_at += strspn(name_at, " ");

	int length = (int)strcspn(name_at, "\r\n");
	if (length)
		gputop_symbols_add(&map->symbols,
				   (struct gputop_symbol){ begin, begin + size,
							   gputop_format("%.*s", length, name_at),
							   (uint32_t)map->symbols.count });
}

void
gputop_jit_map_read(struct gputop_jit_map *map, FILE *file)
{
	char line[MAX_LINE_BYTES];
	size_t length = 0;
	off_t offset = map->read_bytes;
	int byte;

	if (fseeko(file, offset, SEEK_SET) != 0)
		return;
	while (offset++ < GPUTOP_JIT_MAP_MAX_BYTES &&
	       map->symbols.count < GPUTOP_JIT_MAP_MAX_SYMBOLS &&
	       (byte = getc_unlocked(file)) != EOF) {
		if (byte == '\n') {
			line[length] = '\0';
			add_line(map, line);
			map->read_bytes = offset;
			length = 0;
		} else if (length < sizeof(line) - 1) {
			line[length++] = (char)byte;
		}
	}
}

void
gputop_jit_map_update(struct gputop_jit_map *map, pid_t pid)
{
	const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
	char path[64];
	struct stat status;

	/* The process can have a /tmp of its own, for as long as it lives. */
	snprintf(path, sizeof(path), "/proc/%d/root/tmp/perf-%d.map", pid, pid);
	int fd = open(path, flags);
	if (fd < 0)
		fd = open(strstr(path, "/tmp/"), flags);
	if (fd < 0)
		return;

	FILE *file = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? fdopen(fd, "r") : NULL;
	if (!file) {
		close(fd);
		return;
	}
	gputop_jit_map_read(map, file);
	fclose(file);
}

void
gputop_jit_map_free(struct gputop_jit_map *map)
{
	for (size_t i = 0; i < map->symbols.count; i++)
		free((char *)map->symbols.items[i].name);
	gputop_symbols_free(&map->symbols);
	map->read_bytes = 0;
}

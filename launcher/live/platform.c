#include "launcher/live/platform.h"

#include "model/marks/wall_clock.h"
#include "model/text.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static void
set_and_free(struct gputop_session *session, const char *key, char *value)
{
	gputop_session_set(session, key, value);
	free(value);
}

/* Takes the value of the first "NAME: value" or NAME="value" line in a file. */
static void
set_from_file(struct gputop_session *session, const char *key, const char *path, const char *name)
{
	FILE *file = fopen(path, "re");
	char line[512];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file)) {
		if (strncmp(line, name, strlen(name)) != 0)
			continue;

		char *value = line + strlen(name);
		value += strspn(value, " \t:=\"");
		value[strcspn(value, "\"\n")] = '\0';
		gputop_session_set(session, key, value);
		break;
	}
	fclose(file);
}

static void
set_command(struct gputop_session *session, char **program)
{
	char *line;
	size_t size;
	FILE *out = open_memstream(&line, &size);

	if (!out)
		return;
	for (size_t i = 0; program[i]; i++) {
		char *word = gputop_text_shell_word(program[i]);

		fprintf(out, "%s%s", i ? " " : "", word);
		free(word);
	}
	if (fclose(out) == 0)
		set_and_free(session, GPUTOP_RUN_COMMAND, line);
}

void
gputop_platform_describe(struct gputop_session *session, char **program)
{
	struct utsname system;
	time_t now = time(NULL);
	char started[32];
	struct tm utc;

	if (program)
		set_command(session, program);
	gputop_session_set(session, GPUTOP_RUN_VERSION, PACKAGE_VERSION);
	if (gmtime_r(&now, &utc) && strftime(started, sizeof(started), "%FT%TZ", &utc))
		gputop_session_set(session, GPUTOP_RUN_STARTED, started);
	set_and_free(session, GPUTOP_RUN_CLOCK_OFFSET_NS,
		     gputop_format("%" PRId64, gputop_clock_ns(CLOCK_REALTIME) - gputop_now_ns()));
	set_from_file(session, GPUTOP_RUN_OS, "/etc/os-release", "PRETTY_NAME");
	if (uname(&system) == 0)
		set_and_free(session, GPUTOP_RUN_KERNEL,
			     gputop_format("%s %s", system.release, system.machine));
	set_from_file(session, GPUTOP_RUN_CPU, "/proc/cpuinfo", "model name");
	set_and_free(session, GPUTOP_RUN_CPU_COUNT,
		     gputop_format("%ld", sysconf(_SC_NPROCESSORS_ONLN)));
	set_and_free(
		session, GPUTOP_RUN_MEMORY_BYTES,
		gputop_format("%lld", (long long)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
}

#include "query/cpu/proc.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void
gputop_proc_add_mapping(struct gputop_cpu_events *events, struct gputop_cpu_event about,
			const char *line)
{
	struct gputop_cpu_mapping mapping;
	char access[5];
	int path_at = 0;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
		   &mapping.begin, &mapping.end, access, &mapping.offset, &mapping.inode,
		   &path_at) == 5 &&
	    path_at && strchr(access, 'x'))
		gputop_cpu_events_add_mapping(events, about, &mapping, line + path_at,
					      strcspn(line + path_at, "\n"));
}

static FILE *
open_entry(struct gputop_cpu_event about, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", about.pid, about.tid, name);
	return fopen(path, "re");
}

void
gputop_proc_add_mappings(struct gputop_cpu_events *events, struct gputop_cpu_event about)
{
	struct gputop_cpu_event leader = about;
	char *line = NULL;
	size_t size = 0;

	leader.tid = about.pid;
	FILE *file = open_entry(leader, "maps");
	if (!file)
		return;
	while (getline(&line, &size, file) > 0)
		gputop_proc_add_mapping(events, about, line);
	free(line);
	fclose(file);
}

void
gputop_proc_add_name(struct gputop_cpu_events *events, struct gputop_cpu_event about)
{
	FILE *file = open_entry(about, "comm");
	char name[64];

	if (!file)
		return;
	about.type = GPUTOP_CPU_EVENT_NAME;
	if (fgets(name, sizeof(name), file))
		gputop_cpu_events_add_text(events, about, name, strcspn(name, "\n"));
	fclose(file);
}

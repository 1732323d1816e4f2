#include "query/device/host.h"

#include "util/clock.h"
#include "util/files.h"

#include <math.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
	STAT_COMMAND = 2,
	STAT_USER_TICKS = 14,
	STAT_SYSTEM_TICKS = 15,
	STAT_START_TICKS = 22,
	STAT_RESIDENT_PAGES = 24,
};

/* Looks that are closer than this belong to one sample, of a process that uses several GPUs. */
#define SAME_SAMPLE_NS (5 * GPUTOP_NS_PER_MS)
#define USER_REFRESH_NS (10 * GPUTOP_NS_PER_S)

/* By pid, modulo their number: two that collide only lose their rates. */
static struct host_look {
	int32_t pid;
	double start_ticks, cpu_ticks, cpu_pct;
	int64_t time_ns, user_ns;
	char user[sizeof(((struct gputop_host_process *)0)->user)];
} looks[GPUTOP_MAX_DEVICE_PROCESSES];

static void
read_command(const char *sysroot, int32_t pid, char *command, size_t size)
{
	ssize_t length = gputop_read_text(command, size, "%s/proc/%d/cmdline", sysroot, pid);

	if (length <= 0)
		gputop_read_text(command, size, "%s/proc/%d/comm", sysroot, pid);
	for (ssize_t i = 0; i < length; i++)
		if (!command[i])
			command[i] = ' ';
}

static void
read_stat(const char *sysroot, int32_t pid, double fields[STAT_RESIDENT_PAGES + 1])
{
	char text[1024];

	gputop_read_text(text, sizeof(text), "%s/proc/%d/stat", sysroot, pid);
	/* The command can hold spaces and brackets. */
	const char *at = strrchr(text, ')');
	for (int i = STAT_COMMAND + 1; i <= STAT_RESIDENT_PAGES; i++) {
		at = at ? strchr(at + 1, ' ') : NULL;
		fields[i] = at ? strtod(at, NULL) : NAN;
	}
}

/* Another machine's numbers have no names here. */
static void
read_user(const char *sysroot, struct host_look *look)
{
	char text[1024];

	gputop_read_text(text, sizeof(text), "%s/proc/%d/status", sysroot, look->pid);
	const char *line = strstr(text, "\nUid:");
	if (!line)
		return;

	uid_t uid = (uid_t)strtoul(line + strlen("\nUid:"), NULL, 10);
	const struct passwd *account = *sysroot ? NULL : getpwuid(uid);
	if (account)
		GPUTOP_PRINT(look->user, "%s", account->pw_name);
	else
		GPUTOP_PRINT(look->user, "%u", uid);
}

void
gputop_host_look_up(const char *sysroot, int32_t pid, struct gputop_host_process *process)
{
	struct host_look *look = &looks[(uint32_t)pid % GPUTOP_COUNT(looks)];
	double fields[STAT_RESIDENT_PAGES + 1];
	int64_t now_ns = gputop_now_ns();

	read_command(sysroot, pid, process->command, sizeof(process->command));
	read_stat(sysroot, pid, fields);
	if (look->pid != pid || look->start_ticks != fields[STAT_START_TICKS])
		*look = (struct host_look){ pid, fields[STAT_START_TICKS], NAN, NAN };
	if (now_ns - look->time_ns >= SAME_SAMPLE_NS) {
		double ticks = fields[STAT_USER_TICKS] + fields[STAT_SYSTEM_TICKS];

		look->cpu_pct = 100 * (ticks - look->cpu_ticks) / (double)sysconf(_SC_CLK_TCK) *
				GPUTOP_NS_PER_S / (double)(now_ns - look->time_ns);
		look->cpu_ticks = ticks;
		look->time_ns = now_ns;
	}
	if (!look->user_ns || now_ns - look->user_ns >= USER_REFRESH_NS) {
		read_user(sysroot, look);
		look->user_ns = now_ns;
	}
	memcpy(process->user, look->user, sizeof(process->user));
	process->cpu_pct = look->cpu_pct >= 0 ? look->cpu_pct : NAN;
	process->resident_bytes = fields[STAT_RESIDENT_PAGES] * (double)sysconf(_SC_PAGESIZE);
}

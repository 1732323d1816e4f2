/* gputop-sampler reads the machine's GPUs for gputop: see protocol/device_records.h. */
#include "query/device/privileges.h"
#include "query/device/rounds.h"
#include "util/log.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define EXIT_USAGE 2

int
main(int argc, char **argv)
{
	int privileged = gputop_privileges_settle();
	const char *sysroot = argc == 3 && strcmp(argv[1], "--sysroot") == 0 ? argv[2] : NULL;

	if (privileged < 0) {
		gputop_log("the sampler cannot settle its privileges: %s", strerror(-privileged));
		return EXIT_USAGE;
	}
	if ((argc != 1 && !sysroot) || isatty(STDIN_FILENO) || isatty(STDOUT_FILENO)) {
		gputop_log("gputop-sampler is started by gputop; try 'gputop --one-shot'");
		return EXIT_USAGE;
	}
	signal(SIGPIPE, SIG_IGN);
	if (privileged && sysroot)
		return gputop_rounds_serve(
			"",
			"--sysroot is ignored, because gputop-sampler has file capabilities and "
			"so takes no path. Run gputop with sudo to use it.");
	return gputop_rounds_serve(sysroot ? sysroot : "", NULL);
}

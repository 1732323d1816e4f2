#include "launcher/command.h"
#include "protocol/log.h"

int
main(void)
{
	gputop_log("no command given");
	return GPUTOP_EXIT_USAGE;
}

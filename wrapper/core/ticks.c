#include "wrapper/core/ticks.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static bool
kernel_uses_counter(void)
{
	char name[8] = "";
	int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
		      O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	bool has_name = read(fd, name, sizeof(name) - 1) > 0;
	close(fd);
	return has_name && strcmp(name, "tsc\n") == 0;
}

bool
gputop_ticks_can_be_cycles(void)
{
	static atomic_int answer = -1;

	if (answer < 0)
		answer = kernel_uses_counter();
	return answer;
}

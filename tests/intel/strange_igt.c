/* A libi915_perf from the future, whose structures gputop cannot know. */
#include <string.h>

void *intel_perf_for_fd(int fd, int gt);
void intel_perf_free(void *device);

void *
intel_perf_for_fd(int fd, int gt)
{
	static char device[4096];

	return memset(device, fd + gt, sizeof(device));
}

void
intel_perf_free(__attribute__((unused)) void *device)
{
}

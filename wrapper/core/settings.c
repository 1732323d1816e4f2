#include "wrapper/core/settings.h"

#include "protocol/variables.h"
#include "util/log.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const gputop_detail_names[] = { "auto", "light", "full" };

static struct gputop_settings settings;

static const char *
variable(const char *name)
{
	const char *value = secure_getenv(name);

	return value ? value : "";
}

static bool
is_on(const char *name)
{
	return *variable(name) && strcmp(variable(name), "0") != 0;
}

static enum gputop_detail
read_detail(const char *word)
{
	for (enum gputop_detail detail = 0; detail <= GPUTOP_DETAIL_FULL; detail++)
		if (strcmp(word, gputop_detail_names[detail]) == 0)
			return detail;
	if (*word)
		gputop_log(GPUTOP_ENV_DETAIL " can be light, auto or full; it is taken as auto");
	return GPUTOP_DETAIL_AUTO;
}

static void
read_settings(void)
{
	if (!*variable(GPUTOP_ENV_MODE))
		return;
	if (gputop_socket_path(settings.socket) < 0) {
		gputop_log("the socket's path is too long, so this program is not profiled; set a "
			   "shorter " GPUTOP_ENV_SOCKET);
		return;
	}
	settings.enabled = true;
	settings.remote = strcmp(variable(GPUTOP_ENV_MODE), "remote") == 0;
	settings.debug_context = is_on(GPUTOP_ENV_DEBUG_CONTEXT);
	settings.shader_source = is_on(GPUTOP_ENV_SHADER_SOURCE);
	settings.detail = read_detail(variable(GPUTOP_ENV_DETAIL));
	settings.experiments = is_on(GPUTOP_ENV_SCISSOR_TEST) ? GPUTOP_EXPERIMENT_SCISSOR : 0;
	snprintf(settings.counters, sizeof(settings.counters), "%s", variable(GPUTOP_ENV_COUNTERS));
	snprintf(settings.frame, sizeof(settings.frame), "%s", variable(GPUTOP_ENV_FRAME));
	snprintf(settings.port, sizeof(settings.port), "%s", variable(GPUTOP_ENV_PORT));
}

const struct gputop_settings *
gputop_settings(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_settings);
	return &settings;
}

/* Another library's constructor may use GL before this runs, which is why the reading is lazy. */
static __attribute__((constructor)) void
read_early(void)
{
	gputop_settings();
}

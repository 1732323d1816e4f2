#include "launcher/doctor/driver_query.h"

#include "launcher/live/feeds.h"
#include "launcher/live/listener.h"
#include "launcher/paths.h"
#include "launcher/program/interception.h"
#include "model/text.h"
#include "protocol/variables.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define QUERY_FRAMES 8
#define QUERY_TIMEOUT_NS (20 * GPUTOP_NS_PER_S)

const struct gputop_driver_query_api gputop_driver_query_apis[] = {
	{ "glx", "GLX", "libGL (Debian: libgl1) and an X display" },
	{ "egl", "EGL", "libEGL (Debian: libegl1) and a driver" },
	{ "gles", "OpenGL ES", "libEGL, libGLESv2 (Debian: libgles2) and a driver" },
	{ 0 },
};

static int
wake_probe(struct gputop_environment *environment, struct gputop_error *error)
{
	(void)error;
	gputop_environment_set(environment, GPUTOP_ENV_MODE, "ncurses");
	/* The probe explains what counters are missing only when some are asked for. */
	gputop_environment_set(environment, GPUTOP_ENV_COUNTERS, "auto");
	return 0;
}

static void
keep_output(struct gputop_session *session, int fd)
{
	char text[4096];
	ssize_t size = pread(fd, text, sizeof(text) - 1, 0);

	text[size > 0 ? size : 0] = '\0';
	for (char *rest, *line = strtok_r(text, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest))
		gputop_session_add_output(session, line, strlen(line));
}

struct gputop_session *
gputop_driver_query(char **program, struct gputop_error *error)
{
	static const struct gputop_service probe_service = { .environment = wake_probe };
	static const struct gputop_service *const services[] = {
		&probe_service,
		&gputop_interception_service,
		&gputop_listener_service,
		&gputop_feeds_service,
		NULL,
	};
	int output = memfd_create("output", MFD_CLOEXEC);
	struct gputop_live live;

	gputop_live_init(&live, program);
	live.frame_limit = QUERY_FRAMES;
	live.duration_ns = QUERY_TIMEOUT_NS;
	live.program_streams[STDOUT_FILENO] = live.program_streams[STDERR_FILENO] = output;
	int status = gputop_live_run(&live, services, error);

	keep_output(live.session, output);
	close(output);
	if (status >= 0 && live.session->context_count)
		return live.session;

	const struct gputop_series *lines = &live.session->output;
	if (live.begun && status >= 0)
		gputop_fail(error, -ENODEV, "%s",
			    lines->count ? *(char **)gputop_series_at(lines, lines->count - 1)
					 : "no GL context appeared");
	gputop_session_free(live.session);
	return NULL;
}

struct gputop_session *
gputop_driver_query_own(const char *api, struct gputop_error *error)
{
	char *path = gputop_installed_path(GPUTOP_BIN_TO_LIBEXEC, "gputop-glcheck");
	struct gputop_session *session = NULL;

	if (access(path, X_OK) == 0)
		session = gputop_driver_query((char *[]){ path, (char *)api, NULL }, error);
	else
		gputop_fail(error, -ENOENT, "this gputop was built without its GL test program");
	free(path);
	return session;
}

static void
print_sets(const struct gputop_session *session)
{
	const struct gputop_context *context = session->contexts[session->context_count - 1];
	const char *chosen = gputop_context_info(context, GPUTOP_INFO_AUTO_COUNTER_SET, "");
	char *renderer = gputop_text_printable(
		gputop_context_info(context, GPUTOP_INFO_RENDERER, "this driver"));

	printf("Per-frame counter sets of %s:%s\n", renderer, context->set_count ? "" : " none");
	free(renderer);
	for (uint32_t i = 0; i < context->set_count; i++) {
		char *name = gputop_text_printable(context->sets[i].name);
		char *source = gputop_text_printable(context->sets[i].source);

		printf("  %-44s %s%s\n", name, source,
		       strcmp(context->sets[i].name, chosen) ? "" : " (auto)");
		free(name);
		free(source);
	}
	for (size_t i = 0; i < session->notice_count; i++) {
		char *text = gputop_text_printable(session->notices[i].text);

		if (session->notices[i].topic == GPUTOP_TOPIC_COUNTERS)
			printf("%s\n", text);
		free(text);
	}
}

int
gputop_driver_query_list_counters(char **program, struct gputop_error *error)
{
	struct gputop_session *session = NULL;

	if (*program)
		session = gputop_driver_query(program, error);
	for (const struct gputop_driver_query_api *api = gputop_driver_query_apis;
	     !*program && !session && api->name; api++)
		session = gputop_driver_query_own(api->name, error);
	if (!session)
		return gputop_fail(error, -ENODEV, "cannot list the counter sets: %s",
				   error->message);
	print_sets(session);
	gputop_session_free(session);
	return 0;
}

/* write_scene FILE FRAMES EXTRA_US SUFFIX [timing-only]: saves the run of scene.h as a capture. */
#include "capture/writer.h"
#include "tests/web/scene.h"

#include <stdlib.h>

int
main(int argc, char **argv)
{
	struct gputop_session *session;
	struct gputop_error error;
	int result;

	if (argc < 5)
		return 2;
	session = scene_build(&(struct scene_order){ strtoll(argv[2], NULL, 10),
						     strtoll(argv[3], NULL, 10) * GPUTOP_NS_PER_US,
						     argv[4], argc > 5 });
	result = gputop_write_capture(session, argv[1], &error);
	if (result < 0)
		gputop_log("%s", error.message);
	gputop_session_free(session);
	return result < 0;
}

/* Download capture. A thread writes the file, so that a live run goes on reading its frames. */
#pragma once

#include "model/session.h"
#include "util/error.h"

#include <microhttpd.h>

/* A zeroed struct is idle. */
struct gputop_download {
	struct gputop_saving *saving;
	char *folder, *path;
};

/* Returns NULL if that file cannot be sent as it is: another tool's log, or one never closed. */
struct MHD_Response *gputop_download_file(int fd);

int gputop_download_begin(struct gputop_download *download, const struct gputop_session *session,
			  struct gputop_error *error);

/* Waits for the thread, and leaves no file behind. */
int gputop_download_end(struct gputop_download *download, struct MHD_Response **response,
			struct gputop_error *error);

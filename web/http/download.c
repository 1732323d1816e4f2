#include "web/http/download.h"

#include "capture/writer.h"
#include "util/memory.h"
#include "web/http/response.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct MHD_Response *
gputop_download_file(int fd)
{
	static const char magic[] = "SQLite format 3";
	const size_t write_version_at = 18; /* 2 while rows may be in a -wal file */
	struct MHD_Response *response;
	struct stat status;
	char header[20];

	if (pread(fd, header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header, magic, sizeof(magic)) != 0 || header[write_version_at] != 1 ||
	    fstat(fd, &status) != 0 || (fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)) < 0)
		return NULL;
	response = gputop_response_typed(MHD_create_response_from_fd64(status.st_size, fd),
					 "application/vnd.sqlite3");
	MHD_add_response_header(response, "Content-Disposition", "attachment");
	return response;
}

int
gputop_download_begin(struct gputop_download *download, const struct gputop_session *session,
		      struct gputop_error *error)
{
	const char *parent = getenv("TMPDIR");
	char *folder = gputop_format("%s/gputop-XXXXXX", parent && *parent ? parent : P_tmpdir);

	if (!mkdtemp(folder)) {
		gputop_fail(error, -EIO, "cannot make %s: %s", folder, strerror(errno));
		free(folder);
		return -EIO;
	}
	download->folder = folder;
	download->path = gputop_format("%s/capture", folder);
	download->saving = gputop_saving_begin(session, download->path);
	return 0;
}

int
gputop_download_end(struct gputop_download *download, struct MHD_Response **response,
		    struct gputop_error *error)
{
	int result = gputop_saving_end(download->saving, error) < 0 ? -EIO : 0;

	if (result == 0) {
		int fd = open(download->path, O_RDONLY | O_CLOEXEC);

		*response = gputop_download_file(fd);
		if (!*response)
			result = gputop_fail(error, -EIO, "cannot read %s back", download->path);
		if (fd >= 0)
			close(fd);
	}
	unlink(download->path);
	rmdir(download->folder);
	free(download->path);
	free(download->folder);
	*download = (struct gputop_download){ 0 };
	return result;
}

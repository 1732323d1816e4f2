#include "capture/draft.h"

#include "util/clock.h"
#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int
fail(const struct gputop_draft *draft, int code, const char *reason, struct gputop_error *error)
{
	return gputop_fail(error, -code, "cannot write %s: %s", draft->name,
			   reason ? reason : strerror(code));
}

/* As in `record -o ./game`, where the file's name was forgotten. */
static bool
is_program(const char *path)
{
	static const char *const magics[] = { "\177ELF", "#!", "MZ" };
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char start[4] = "";
	bool found = false;

	if (fd < 0)
		return false;
	for (size_t i = 0; i < GPUTOP_COUNT(magics) && pread(fd, start, sizeof(start), 0) > 0; i++)
		found |= strncmp(start, magics[i], strlen(magics[i])) == 0;
	close(fd);
	return found;
}

/* A draft is locked for as long as it is written, so that a second writer does not replace it. */
static int
check_existing(struct gputop_draft *draft, struct gputop_error *error)
{
	struct stat status;

	if (stat(draft->path, &status) != 0)
		return errno == ENOENT && *draft->path ? 0 : fail(draft, errno, NULL, error);
	if (!S_ISREG(status.st_mode))
		return fail(draft, EISDIR,
			    S_ISDIR(status.st_mode) ? NULL : "it is not a regular file", error);
	if (is_program(draft->path))
		return fail(draft, EEXIST,
			    "it is a program; -o takes the name of the file to write", error);

	int fd = open(draft->path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return fail(draft, errno, NULL, error);

	bool busy = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
	fchmod(draft->fd, status.st_mode & ACCESSPERMS);
	close(fd);
	draft->replaces = true;
	return busy ? fail(draft, EBUSY, "another gputop is writing it", error) : 0;
}

/* Not mkstemp(), which ignores the umask. */
static int
create_temporary(struct gputop_draft *draft)
{
	const char *slash = strrchr(draft->path, '/');
	int folder_size = slash ? (int)(slash + 1 - draft->path) : 0;
	char *path = gputop_format("%.*s.gputop-%d-%llx", folder_size, draft->path, getpid(),
				   (unsigned long long)gputop_now_ns());

	draft->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
	if (draft->fd < 0) {
		int code = errno;

		free(path);
		return code;
	}
	flock(draft->fd, LOCK_EX | LOCK_NB);
	draft->temporary = path;
	return 0;
}

int
gputop_draft_open(struct gputop_draft *draft, const char *path, struct gputop_error *error)
{
	char *real_path = realpath(path, NULL);

	*draft = (struct gputop_draft){
		.name = path,
		.path = real_path ? real_path : gputop_strdup(path),
	};

	int code = create_temporary(draft);
	int result = check_existing(draft, error);
	return result == 0 && code ? fail(draft, code, NULL, error) : result;
}

int
gputop_draft_check_room(const struct gputop_draft *draft, int bytes, struct gputop_error *error)
{
	int code = posix_fallocate(draft->fd, 0, bytes);

	if (ftruncate(draft->fd, 0) != 0)
		return fail(draft, errno, NULL, error);
	if (code == ENOSPC || code == EDQUOT)
		return fail(draft, code, "the disk is full", error);
	return 0;
}

int
gputop_draft_check_present(const struct gputop_draft *draft, struct gputop_error *error)
{
	struct stat status;

	if (fstat(draft->fd, &status) == 0 && status.st_nlink == 0)
		return fail(draft, ENOENT, "it was deleted or replaced during the run", error);
	return 0;
}

int
gputop_draft_open_successor(const struct gputop_draft *draft, struct gputop_draft *successor,
			    struct gputop_error *error)
{
	struct stat status;

	*successor =
		(struct gputop_draft){ .name = draft->name, .path = gputop_strdup(draft->path) };

	int code = create_temporary(successor);
	if (code)
		return fail(draft, code, NULL, error);
	if (fstat(draft->fd, &status) == 0)
		fchmod(successor->fd, status.st_mode & ACCESSPERMS);
	return 0;
}

int
gputop_draft_place(struct gputop_draft *draft, struct gputop_error *error)
{
	if (rename(draft->temporary, draft->path) != 0)
		return fail(draft, errno, NULL, error);
	free(draft->temporary);
	draft->temporary = NULL;
	return 0;
}

void
gputop_draft_close(struct gputop_draft *draft)
{
	if (draft->temporary)
		unlink(draft->temporary);
	if (draft->fd >= 0)
		close(draft->fd);
	free(draft->temporary);
	free(draft->path);
}

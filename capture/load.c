#include "capture/load.h"

#include "capture/source.h"
#include "capture/store/header.h"
#include "capture/table.h"
#include "model/marks/marks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int64_t
time_at(const struct gputop_session *session, int64_t offset_ns)
{
	return session->start_ns +
	       (offset_ns < GPUTOP_MAX_TIME_NS ? offset_ns : GPUTOP_MAX_TIME_NS);
}

/* Gives the time of the first mark of that name after `after_ns`. */
static int
find_mark(const struct gputop_source *source, const char *name, int64_t after_ns, int64_t *time_ns,
	  struct gputop_error *error)
{
	const struct gputop_marks *marks = source->session->marks;

	*time_ns = gputop_marks_find(marks, name, after_ns);
	if (*time_ns != GPUTOP_UNKNOWN)
		return 0;
	return gputop_fail(error, -ENOENT, "%s has no mark '%s'%s", source->path, name,
			   gputop_marks_find(marks, name, INT64_MIN) == GPUTOP_UNKNOWN
				   ? "; gputop report lists those it has"
				   : " after the start of the range");
}

int
gputop_source_set_range(const struct gputop_source *source, struct gputop_error *error)
{
	const struct gputop_load_options *options = &source->options;
	struct gputop_session *session = source->session;
	struct gputop_range range = GPUTOP_ALL_TIME;
	int64_t from_ns = options->from_ns;
	int result = 0;

	if (options->from_mark)
		result = find_mark(source, options->from_mark, INT64_MIN, &range.begin_ns, error);
	else if (from_ns == GPUTOP_UNKNOWN)
		from_ns = strtoll(gputop_properties_get(&session->run, GPUTOP_RUN_WARMUP_NS, "0"),
				  NULL, 10);
	if (from_ns > 0 && time_at(session, from_ns) > range.begin_ns)
		range.begin_ns = time_at(session, from_ns);
	if (result == 0 && options->to_mark)
		result = find_mark(source, options->to_mark, range.begin_ns, &range.end_ns, error);
	else if (options->to_ns != GPUTOP_UNKNOWN)
		range.end_ns = time_at(session, options->to_ns);
	if (result == 0 && options->from_mark && range.end_ns <= range.begin_ns)
		result = gputop_fail(error, -EINVAL,
				     "the range is empty: in %s, mark '%s' is after --to",
				     source->path, options->from_mark);
	session->range = range;
	return result;
}

void
gputop_source_commit(const struct gputop_source *source, double done)
{
	gputop_session_commit(source->session);
	if (source->options.progress)
		source->options.progress(source->path, fmin(fmax(done, 0), 0.999));
}

static int
load_open_file(struct gputop_source *source, struct gputop_error *error)
{
	char magic[sizeof(GPUTOP_SQLITE_MAGIC)] = "";
	struct stat status;

	if (source->fd < 0 || fstat(source->fd, &status) != 0)
		return gputop_fail(error, -errno, "cannot read %s: %s", source->path,
				   strerror(errno));
	if (!S_ISREG(status.st_mode))
		return gputop_fail(error, -EINVAL, "cannot read %s: %s", source->path,
				   S_ISDIR(status.st_mode) ? strerror(EISDIR)
							   : "it is not a regular file");
	if (status.st_size == 0)
		return gputop_fail(error, -ENODATA, "%s is empty, so it is not a capture",
				   source->path);
	if (status.st_size > GPUTOP_MAX_FILE_BYTES)
		return gputop_fail(error, -EFBIG, "%s is larger than the limit of %d GiB",
				   source->path, (int)(GPUTOP_MAX_FILE_BYTES >> 30));
	source->size_bytes = status.st_size;

	ssize_t size = pread(source->fd, magic, sizeof(magic), 0);
	if (size > 0 && memcmp(magic, GPUTOP_SQLITE_MAGIC, (size_t)size) == 0)
		return gputop_load_capture(source, error);
#ifdef HAVE_IMPORT
	return gputop_import(source, error);
#else
	return gputop_fail(error, -ENOTSUP,
			   "%s is not a capture, and this gputop cannot import logs: build it with "
			   "libcsv and --enable-import",
			   source->path);
#endif
}

int
gputop_load(struct gputop_session *session, const char *path,
	    const struct gputop_load_options *options, struct gputop_error *error)
{
	struct gputop_source source = {
		.path = path,
		.session = session,
		.options = options ? *options : GPUTOP_LOAD_DEFAULTS,
		.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK),
	};
	int result = load_open_file(&source, error);

	if (source.fd >= 0)
		close(source.fd);
	if (source.options.progress)
		source.options.progress(path, 1);
	return result;
}

int
gputop_load_summary(struct gputop_session *session, const char *path,
		    const struct gputop_load_options *options, struct gputop_summary **summary,
		    struct gputop_error *error)
{
	int result = gputop_load(session, path, options, error);

	if (result == 0)
		*summary = gputop_summarize_run(session);
	return result;
}

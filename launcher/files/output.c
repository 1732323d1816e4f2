#include "launcher/files/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool
is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int
fail(const struct gputop_output_file *output, struct gputop_error *error)
{
	return gputop_fail(error, -EIO, "cannot write %s: %s", output->name, strerror(errno));
}

int
gputop_output_open(struct gputop_output_file *output, const struct gputop_words *inputs,
		   struct gputop_error *error)
{
	const char *path = gputop_common.output;
	struct stat status, other;
	bool exists = path && stat(path, &status) == 0;

	*output = (struct gputop_output_file){ stdout, "standard output" };
	if (!path || strcmp(path, "-") == 0)
		return 0;
	for (size_t i = 0; exists && i < inputs->count; i++) {
		if (stat(inputs->items[i], &other) == 0 && is_same_file(&status, &other))
			return gputop_fail(error, -EINVAL, "cannot write %s: it is also the input",
					   path);
	}
	if (exists && fstat(STDOUT_FILENO, &other) == 0 && is_same_file(&status, &other))
		return 0;

	*output = (struct gputop_output_file){ .name = path };
	if (exists && !S_ISREG(status.st_mode)) {
		output->file = fopen(path, "we");
	} else {
		int result = gputop_draft_open(&output->draft, path, error);

		output->has_draft = true;
		if (result < 0)
			return result;
		output->file = fdopen(dup(output->draft.fd), "w");
	}
	return output->file ? 0 : fail(output, error);
}

int
gputop_output_close(struct gputop_output_file *output, int result, struct gputop_error *error)
{
	FILE *file = output->file;

	if (file && (fflush(file) != 0 || ferror(file)) && result >= 0)
		result = fail(output, error);
	if (file && file != stdout && fclose(file) != 0 && result >= 0)
		result = fail(output, error);
	if (output->has_draft) {
		if (result >= 0 && gputop_draft_place(&output->draft, error) < 0)
			result = -EIO;
		gputop_draft_close(&output->draft);
	}
	return result;
}

#include "capture/source.h"

#include <errno.h>

int
gputop_import(struct gputop_source *source, struct gputop_error *error)
{
	return gputop_fail(error, -EINVAL, "%s is not a capture", source->path);
}

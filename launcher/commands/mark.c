/* gputop mark NAME */
#include "launcher/commands/commands.h"
#include "launcher/live/request.h"
#include "model/marks/marks.h"

#include <errno.h>
#include <string.h>

static int
take_mark(void *state, struct gputop_live *live, const struct gputop_run_request *request,
	  struct gputop_error *reply)
{
	(void)state, (void)reply;
	if (strcmp(request->verb, "mark") != 0)
		return 0;
	gputop_marks_add(live->session->marks, GPUTOP_MARK_USER, request->time_ns, request->text,
			 sizeof(request->text));
	return 1;
}

const struct gputop_service gputop_mark_service = { .request = take_mark };

static int
run(const struct gputop_words *operands, struct gputop_error *error)
{
	if (operands->count != 1 || !*operands->items[0])
		return gputop_fail(error, -EINVAL, "mark needs one name: gputop mark NAME");
	if (strlen(operands->items[0]) > GPUTOP_MAX_MARK_BYTES)
		return gputop_fail(error, -EINVAL, "a mark's name holds at most %u bytes",
				   GPUTOP_MAX_MARK_BYTES);

	int result = gputop_request_send("mark", operands->items[0], error);
	if (result == 0)
		return gputop_fail(error, -ESRCH,
				   "no gputop is running, so there is nothing to mark");
	return result < 0 ? result : 0;
}

const struct gputop_command gputop_mark_command = {
	.name = "mark",
	.usage = "NAME",
	.summary = "name this moment in the running gputop",
	.groups = (const struct gputop_option_group *const[]){ NULL },
	.run = run,
};

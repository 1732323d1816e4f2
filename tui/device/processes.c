#include "tui/device/processes.h"
#include "tui/frames.h"

#include "util/clock.h"
#include "util/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum column {
	PID,
	USER,
	GPU,
	BUSY,
	BAR,
	MEMORY,
	SHARED,
	CPU,
	HOST,
	FPS,
	ENGINES,
	COMMAND,
};

static bool
passes(const char *filter, int32_t pid, const char *command)
{
	char number[16];

	snprintf(number, sizeof(number), "%d", pid);
	return strcasestr(command, filter) || strstr(number, filter);
}

static int
busiest_first(const void *a, const void *b)
{
	const struct gputop_process_row *left = a, *right = b;
	int order = gputop_process_summary_compare(&left->use, &right->use);

	return order ? order : (int)left->device->number - (int)right->device->number;
}

struct gputop_process_list
gputop_process_list(const struct gputop_devices_summary *summary, const char *filter)
{
	struct gputop_process_list list = { 0 };

	for (size_t i = 0; i < summary->count; i++) {
		for (size_t j = 0; j < summary->items[i].process_count; j++) {
			const struct gputop_process_summary *use = &summary->items[i].processes[j];

			if (passes(filter, use->process->pid, use->process->command))
				*GPUTOP_APPEND(list.rows, list.count) =
					(struct gputop_process_row){ use->process->pid,
								     summary->items[i].device, *use,
								     use->process->command, NAN };
		}
	}
	if (list.count)
		qsort(list.rows, list.count, sizeof(*list.rows), busiest_first);
	return list;
}

/* 0 for a context that has drawn before, and could again. */
static double
frame_rate(const struct gputop_stream *stream, struct gputop_range range)
{
	size_t end = gputop_stream_search(stream, range.end_ns);

	if (end > 0 && end == gputop_stream_search(stream, range.begin_ns) &&
	    !stream->context->ended)
		return 0;
	return gputop_frame_rate(stream, range);
}

static struct gputop_range
frame_range(const struct gputop_view *view)
{
	int64_t end_ns = view->cursor_ns != GPUTOP_UNKNOWN ? view->cursor_ns : view->range.end_ns;

	if (view->cursor_ns == GPUTOP_UNKNOWN && (gputop_view_filter(view) || !view->session->live))
		return view->range;
	if (end_ns > view->session->end_ns)
		end_ns = view->session->end_ns;
	return (struct gputop_range){ end_ns - GPUTOP_NS_PER_S, end_ns };
}

void
gputop_process_list_add_probed(struct gputop_process_list *list, const struct gputop_view *view,
			       const char *filter)
{
	const struct gputop_stream *stream = NULL;

	while ((stream = gputop_session_next_stream(view->session, stream))) {
		const struct gputop_context *context = stream->context;
		const char *command = gputop_context_info(context, GPUTOP_INFO_COMMAND, "");
		double fps = frame_rate(stream, frame_range(view));
		bool listed = false;

		list->has_fps |= !isnan(fps);
		for (size_t i = 0; !isnan(fps) && i < list->count; i++) {
			if (list->rows[i].pid == context->pid) {
				list->rows[i].fps = fmax(list->rows[i].fps, fps);
				listed = true;
			}
		}
		if (!listed && !isnan(fps) && context->pid && passes(filter, context->pid, command))
			*GPUTOP_APPEND(list->rows, list->count) = (struct gputop_process_row){
				context->pid, NULL, { NULL, NAN, NAN, NAN, NAN, NAN }, command, fps
			};
	}
}

/* The program's folder would fill the column by itself. */
static const char *
without_folder(const char *command)
{
	const char *slash = memrchr(command, '/', strcspn(command, " "));

	return slash && *command == '/' ? slash + 1 : command;
}

static void
process_cell(const void *data, size_t index, size_t column, struct gputop_cell *cell)
{
	const struct gputop_process_row *row = &((const struct gputop_process_row *)data)[index];
	const struct gputop_device_process *process = row->use.process;

	switch ((enum column)column) {
	case PID:
		gputop_cell_count(cell, row->pid);
		cell->value = -row->pid;
		break;
	case USER:
		gputop_cell_text(cell, "%s", process ? process->user : "");
		break;
	case GPU:
		if (row->device) {
			gputop_cell_count(cell, row->device->number);
			cell->value = -cell->value;
		}
		break;
	case BUSY:
		gputop_cell_value(cell, row->use.busy_pct, "%");
		break;
	case BAR:
		cell->bar = row->use.busy_pct / 100;
		cell->style = GPUTOP_STYLE_GPU;
		break;
	case MEMORY:
		gputop_cell_value(cell, row->use.memory_bytes, "B");
		break;
	case SHARED:
		gputop_cell_value(cell, row->use.shared_bytes, "B");
		break;
	case CPU:
		gputop_cell_value(cell, row->use.cpu_pct, "%");
		break;
	case HOST:
		gputop_cell_value(cell, row->use.host_bytes, "B");
		break;
	case FPS:
		if (!isnan(row->fps))
			gputop_cell_value(cell, round(row->fps), "");
		break;
	case ENGINES:
		gputop_cell_text(cell, "%s", process ? process->engines : "");
		cell->style = GPUTOP_STYLE_DIM;
		break;
	case COMMAND:
		gputop_cell_text(cell, "%s%s", process && process->shares_client ? "[shared] " : "",
				 without_folder(row->command));
		break;
	}
}

struct gputop_table
gputop_process_table(struct gputop_process_list *list, int width)
{
	static const struct gputop_column columns[] = {
		[PID] = { "pid", 7, true },
		[GPU] = { "GPU", 3, true, 50 },
		[BUSY] = { "busy", 6, true },
		[BAR] = { "", 12, false, 136 },
		[MEMORY] = { "memory", 8, true, 40 },
		[SHARED] = { "shared", 8, true, 70 },
		[FPS] = { "fps", 5, true, 56 },
		[ENGINES] = { "engines", 0, false, 76 },
		[USER] = { "user", 8, false, 112 },
		[CPU] = { "CPU", 6, true, 94 },
		[HOST] = { "host mem", 8, true, 100 },
		[COMMAND] = { "command", 0 },
	};

	_Static_assert(sizeof(columns) <= sizeof(list->columns), "the list has room for them");
	memcpy(list->columns, columns, sizeof(columns));
	list->columns[ENGINES].width = gputop_clamp(width / 5 - 4, 7, 32);
	if (!list->has_fps)
		list->columns[FPS].needs = INT32_MAX;
	return (struct gputop_table){ list->columns, GPUTOP_COUNT(columns),
				      list->count,   process_cell,
				      list->rows,    true };
}

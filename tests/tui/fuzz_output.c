/* A program's output, from its bytes to the screen. */
#include "tui/kit/lines.h"
#include "tui/viewer.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gputop_session *session = gputop_session_new(&gputop_retain_live);
	struct gputop_viewer *viewer = gputop_viewer_new(session);
	struct gputop_line_reader reader = { 0 };
	struct gputop_canvas canvas = { 0 };

	gputop_lines_feed(&reader, session, (const char *)data, size);
	gputop_lines_flush(&reader, session);
	gputop_viewer_draw(viewer, gputop_canvas_reset(&canvas, 1 + (int)(size % 40), 12));
	for (int i = 0; i < canvas.width * canvas.height; i++) {
		uint32_t character = canvas.cells[i].character;

		if (character == 0 ? i % canvas.width == 0
				   : character < ' ' || (character >= 0x7f && character < 0xa0))
			abort();
	}
	gputop_canvas_free(&canvas);
	gputop_viewer_free(viewer);
	gputop_session_free(session);
	return 0;
}

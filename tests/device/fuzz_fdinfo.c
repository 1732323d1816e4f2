#include "query/device/drm/fdinfo.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct gputop_fdinfo info;

	if (text && gputop_fdinfo_parse(text, &info)) {
		for (size_t i = 1; i < info.engine_count; i++) {
			double busy_pct = gputop_fdinfo_busy_pct(&info.engines[i - 1],
								 &info.engines[i], 1000);

			if (busy_pct < 0 || busy_pct > 100)
				abort();
		}
	}
	free(text);
	return 0;
}

/* The first byte picks the report format and, with its top bit, xe's framing over i915's. */
#include "query/device/intel/oa/decoder.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;

	struct gputop_oa_decoder decoder = {
		&gputop_oa_formats[(data[0] & 0x7f) % gputop_oa_format_count]
	};
	int status = data[0] & 0x80 ? gputop_oa_decode_reports(&decoder, data + 1, size - 1)
				    : gputop_oa_decode_records(&decoder, data + 1, size - 1);

	/* Nothing may be measured across bytes that were refused. */
	if (status < 0 && (decoder.has_last || !decoder.losses))
		abort();
	return 0;
}

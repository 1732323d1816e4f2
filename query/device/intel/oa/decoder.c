#include "query/device/intel/oa/decoder.h"

#include <errno.h>
#include <i915_drm.h>
#include <string.h>

void
gputop_oa_decode_loss(struct gputop_oa_decoder *decoder)
{
	decoder->losses++;
	decoder->has_last = false;
}

static int
reject(struct gputop_oa_decoder *decoder)
{
	gputop_oa_decode_loss(decoder);
	return -EBADMSG;
}

int
gputop_oa_decode_reports(struct gputop_oa_decoder *decoder, const uint8_t *bytes, size_t size)
{
	const struct gputop_oa_format *format = decoder->format;

	if (size % format->size != 0)
		return reject(decoder);
	for (size_t offset = 0; offset < size; offset += format->size) {
		if (decoder->has_last)
			gputop_oa_accumulate(format, decoder->last, bytes + offset,
					     &decoder->deltas);
		memcpy(decoder->last, bytes + offset, format->size);
		decoder->has_last = true;
	}
	return 0;
}

int
gputop_oa_decode_records(struct gputop_oa_decoder *decoder, const uint8_t *bytes, size_t size)
{
	struct drm_i915_perf_record_header header;

	for (; size > 0; bytes += header.size, size -= header.size) {
		if (size < sizeof(header))
			return reject(decoder);
		memcpy(&header, bytes, sizeof(header));
		if (header.size < sizeof(header) || header.size > size)
			return reject(decoder);

		switch (header.type) {
		case DRM_I915_PERF_RECORD_SAMPLE:
			if (header.size != sizeof(header) + decoder->format->size)
				return reject(decoder);
			gputop_oa_decode_reports(decoder, bytes + sizeof(header),
						 decoder->format->size);
			break;
		case DRM_I915_PERF_RECORD_OA_REPORT_LOST:
		case DRM_I915_PERF_RECORD_OA_BUFFER_LOST:
			gputop_oa_decode_loss(decoder);
			break;
		default: /* a later kernel's */
			break;
		}
	}
	return 0;
}

/* The xe observation interface. */
#include "query/device/intel/oa/driver.h"
#include "query/device/intel/oa/xe_uapi.h"
#include "util/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int
observe(int device, enum xe_observation_operation operation, const void *argument)
{
	struct xe_observation request = { .operation = operation, .argument = (uintptr_t)argument };
	int result = (int)TEMP_FAILURE_RETRY(ioctl(device, XE_IOCTL_OBSERVATION, &request));

	return result < 0 ? -errno : result;
}

/* xe takes the three kinds of register as one list. */
static int
add_config(int device, const struct gputop_oa_set *set)
{
	struct xe_oa_config config = { 0 };

	for (size_t kind = 0; kind < GPUTOP_OA_REGISTER_KINDS; kind++)
		config.register_count += set->registers[kind].count;
	uint32_t *pairs = calloc((size_t)config.register_count + 1, 2 * sizeof(*pairs));
	if (!pairs)
		return -ENOMEM;

	uint32_t *end = pairs;
	for (size_t kind = 0; kind < GPUTOP_OA_REGISTER_KINDS; kind++) {
		const struct gputop_oa_registers *registers = &set->registers[kind];

		if (registers->count)
			end = mempcpy(end, registers->pairs, 2 * sizeof(*pairs) * registers->count);
	}
	config.registers = (uintptr_t)pairs;
	memcpy(config.uuid, set->uuid, sizeof(config.uuid));

	int id = observe(device, XE_OBSERVATION_ADD_CONFIG, &config);
	free(pairs);
	return id;
}

/* Returns the id of the first unit of this type. */
static int
find_unit(int device, enum xe_oa_unit_type type)
{
	uint64_t words[1024];
	struct xe_device_query query = { .query = XE_QUERY_OA_UNITS, .data = (uintptr_t)words };
	struct xe_oa_unit unit;

	if (ioctl(device, XE_IOCTL_DEVICE_QUERY, &query) != 0)
		return -errno;
	if (query.size > sizeof(words))
		return -EOVERFLOW;
	if (ioctl(device, XE_IOCTL_DEVICE_QUERY, &query) != 0)
		return -errno;

	for (uint64_t offset = sizeof(struct xe_oa_units); offset + sizeof(unit) <= query.size;
	     offset += sizeof(unit) + (uint16_t)unit.engine_count * sizeof(uint64_t)) {
		memcpy(&unit, (const char *)words + offset, sizeof(unit));
		if (unit.type == type)
			return (int)unit.id;
	}
	return -ENODEV;
}

static int
open_stream(int device, const struct gputop_oa_set *set, uint64_t config, uint64_t exponent)
{
	int unit =
		find_unit(device, set->format->is_media ? XE_OA_UNIT_MEDIA : XE_OA_UNIT_GRAPHICS);
	struct xe_property properties[] = {
		{ .id = XE_OA_UNIT_ID, .value = (uint64_t)unit },
		{ .id = XE_OA_SAMPLE, .value = 1 },
		{ .id = XE_OA_METRIC_SET, .value = config },
		{ .id = XE_OA_FORMAT, .value = set->format->xe_id },
		{ .id = XE_OA_PERIOD_EXPONENT, .value = exponent },
	};

	if (unit < 0)
		return unit;
	for (size_t i = 1; i < GPUTOP_COUNT(properties); i++)
		properties[i - 1].next = (uintptr_t)&properties[i];

	int stream = observe(device, XE_OBSERVATION_OPEN, properties);
	if (stream >= 0) {
		fcntl(stream, F_SETFL, O_NONBLOCK);
		fcntl(stream, F_SETFD, FD_CLOEXEC);
	}
	return stream;
}

/* A read fails once with EIO when the unit's status has changed, and the stream then goes on. */
static int
read_status(int stream, struct gputop_oa_decoder *decoder)
{
	struct xe_oa_status status = { 0 };

	if (ioctl(stream, XE_STREAM_IOCTL_STATUS, &status) != 0)
		return -errno;
	if (status.flags & (XE_OA_REPORT_LOST | XE_OA_BUFFER_OVERFLOW))
		gputop_oa_decode_loss(decoder);
	return 0;
}

static int
read_stream(int stream, struct gputop_oa_decoder *decoder)
{
	uint8_t bytes[GPUTOP_OA_READ_BYTES];
	ssize_t size = TEMP_FAILURE_RETRY(read(stream, bytes, sizeof(bytes)));

	if (size < 0 && errno == EIO)
		return read_status(stream, decoder);
	if (size <= 0)
		return size < 0 ? -errno : -EAGAIN;
	return gputop_oa_decode_reports(decoder, bytes, (size_t)size);
}

const struct gputop_oa_driver gputop_oa_xe = {
	.name = "xe",
	.library = "libxe_oa.so.1.5",
	.package = "intel-gpu-tools 2.0 or later",
	.prepare_symbol = "xe_device_get",
	.for_fd_symbol = "intel_xe_perf_for_fd",
	.free_symbol = "intel_xe_perf_free",
	.sysctl = "dev.xe.observation_paranoid",
	.is_xe = true,
	.add_config = add_config,
	.open_stream = open_stream,
	.read_stream = read_stream,
};

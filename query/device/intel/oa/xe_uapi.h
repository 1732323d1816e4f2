/* The part of the kernel's xe_drm.h that OA streams need. Older systems lack that header. */
#pragma once

#include <drm.h>
#include <stdint.h>

struct xe_device_query {
	uint64_t extensions;
	uint32_t query;
	uint32_t size; /* 0 asks for the size */
	uint64_t data;
	uint64_t reserved[2];
};

#define XE_IOCTL_DEVICE_QUERY DRM_IOWR(DRM_COMMAND_BASE, struct xe_device_query)
#define XE_QUERY_OA_UNITS 8

/* The units follow this, each followed by one word for each of its engines. */
struct xe_oa_units {
	uint64_t extensions;
	uint32_t count;
	uint32_t pad;
};

enum xe_oa_unit_type {
	XE_OA_UNIT_GRAPHICS,
	XE_OA_UNIT_MEDIA
};

struct xe_oa_unit {
	uint64_t extensions;
	uint32_t id;
	uint32_t type;
	uint64_t capabilities;
	uint64_t timestamp_hz;
	uint64_t reserved[4];
	uint64_t engine_count;
};

enum xe_observation_operation {
	XE_OBSERVATION_OPEN,
	XE_OBSERVATION_ADD_CONFIG
};

struct xe_observation {
	uint64_t extensions;
	uint64_t type; /* 0: OA */
	uint64_t operation;
	uint64_t argument;
};

#define XE_IOCTL_OBSERVATION DRM_IOW(DRM_COMMAND_BASE + 0x0b, struct xe_observation)

struct xe_oa_config {
	uint64_t extensions;
	char uuid[36];
	uint32_t register_count;
	uint64_t registers;
};

enum xe_oa_property_id {
	XE_OA_UNIT_ID = 1,
	XE_OA_SAMPLE,
	XE_OA_METRIC_SET,
	XE_OA_FORMAT,
	XE_OA_PERIOD_EXPONENT,
};

struct xe_property {
	uint64_t next;
	uint32_t extension; /* 0: set a property */
	uint32_t pad;
	uint32_t id;
	uint32_t pad2;
	uint64_t value;
	uint64_t reserved[2];
};

#define XE_STREAM_IOCTL_STATUS _IO('i', 3)
#define XE_OA_REPORT_LOST 1U
#define XE_OA_BUFFER_OVERFLOW 2U

struct xe_oa_status {
	uint64_t extensions;
	uint64_t flags;
	uint64_t reserved[3];
};

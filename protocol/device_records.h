/*
 * What gputop and gputop-sampler say to each other, over a stream socket.
 *
 * gputop sends requests. For each SAMPLE request the sampler sends a round: an answer from every
 * source that has one (SOURCE, its other records, END), then a ROUND record. An answer replaces
 * that source's last, except that INFO and SET records stay true once sent. The records after a
 * DEVICE record are about that device.
 */
#pragma once

#include "protocol/counter.h"
#include "protocol/record.h"

#include <stdbool.h>
#include <stddef.h>

#define GPUTOP_MAX_DEVICES 64U
#define GPUTOP_MAX_DEVICE_READINGS 4096U
#define GPUTOP_MAX_DEVICE_PROCESSES 4096U
#define GPUTOP_MAX_DEVICE_SETS 4096U
#define GPUTOP_MAX_DEVICE_INFO 256U
#define GPUTOP_MAX_DEVICE_SOURCES 256U
#define GPUTOP_DEVICE_KEY_BYTES 64U
#define GPUTOP_DEVICE_SET_BYTES 128U
#define GPUTOP_DEVICE_TEXT_BYTES 1024U /* longer texts are cut */
#define GPUTOP_DEVICE_ANSWER_BYTES (16U << 20)
/* A source's first rates cover this long. */
#define GPUTOP_DEVICE_FIRST_MS 100
/* A source that has been silent this long is reported as hung, and no longer waited for. */
#define GPUTOP_DEVICE_HUNG_MS 5000U

/* Captures store these: add values only at the end. */
enum gputop_device_state {
	GPUTOP_DEVICE_ACTIVE,
	GPUTOP_DEVICE_ASLEEP,
	GPUTOP_DEVICE_LOST,
	GPUTOP_DEVICE_STATE_COUNT,
};

/*
 * A reading is named by its kind and a label. The one with no label is the device's main reading
 * of that kind: the graphics clock, the edge or package sensor, the whole card's power.
 * Captures store these: add values only at the end.
 */
enum gputop_reading_kind {
	GPUTOP_READING_BUSY,         /* %; the label is an engine class */
	GPUTOP_READING_FREQUENCY,    /* MHz, actual */
	GPUTOP_READING_TEMPERATURE,  /* degrees Celsius */
	GPUTOP_READING_POWER,        /* W */
	GPUTOP_READING_MEMORY_TOTAL, /* bytes */
	GPUTOP_READING_MEMORY_USED,  /* bytes */
	GPUTOP_READING_FAN,          /* rpm, unless it names its unit */
	GPUTOP_READING_THROTTLE,     /* 100 while the labelled reason holds the clock down, or 0 */
	GPUTOP_READING_SUPPLY,       /* a power supply's; it names its unit */
	GPUTOP_READING_OTHER,        /* voltage, bandwidth, idle residency; it names its unit */
	GPUTOP_READING_COUNTER,      /* of the selected set; the label is its name */
	GPUTOP_READING_KIND_COUNT,
};
/* Every device has a main reading of each kind below this one, if only to say why it is missing. */
#define GPUTOP_MAIN_READINGS (GPUTOP_READING_MEMORY_USED + 1)

/* A share's two counters are not read at one instant, so it can pass 100 by a little. */
static inline bool
gputop_is_possible_pct(double value)
{
	return value >= 0 && value <= 105;
}

/* Keys of a device's static facts that gputop itself uses. Any other key is just shown. */
#define GPUTOP_DEVICE_NAME "name"
#define GPUTOP_DEVICE_PCI_ID "pci_id" /* "8086:E20B" */
#define GPUTOP_DEVICE_BDF "bdf"       /* "0000:03:00.0" */
#define GPUTOP_DEVICE_DRIVER "driver" /* the kernel's */
#define GPUTOP_DEVICE_UUID "uuid"     /* lower-case hex digits, grouped 8-4-4-4-12 */
#define GPUTOP_DEVICE_RENDER_NODE "render_node"
#define GPUTOP_DEVICE_CARD_NODE "card_node"
#define GPUTOP_DEVICE_ACCEL_NODE "accel_node" /* only an NPU has one */
#define GPUTOP_DEVICE_VENDOR "vendor"
#define GPUTOP_DEVICE_DRIVER_VERSION "driver_version"

enum gputop_device_record_type {
	GPUTOP_DEVICE_RECORD_SOURCE = 1, /* value: its number; texts: name, problem, device key */
	GPUTOP_DEVICE_RECORD_DEVICE,     /* value: its state; texts: key, why it is not read */
	GPUTOP_DEVICE_RECORD_INFO,       /* texts: key, value */
	GPUTOP_DEVICE_RECORD_SET,        /* texts: name, description */
	GPUTOP_DEVICE_RECORD_SET_STATE,  /* texts: the selected set, problem */
	GPUTOP_DEVICE_RECORD_READING, /* value: its kind; texts: label, unit, description, problem
				       */
	GPUTOP_DEVICE_RECORD_PROCESS, /* value: the pid; texts: command, engines, user */
	GPUTOP_DEVICE_RECORD_NOTICE,  /* texts: the notice */
	GPUTOP_DEVICE_RECORD_END,
	GPUTOP_DEVICE_RECORD_ROUND, /* value: how many sources are late; time_ns: when taken */
};

#define GPUTOP_DEVICE_RECORD_TEXTS 4

/* Each of the texts ends with a NUL, and is empty where the type has no use for it. */
struct gputop_device_record {
	struct gputop_record header;
	union {
		struct {
			uint32_t rank; /* of two sources that answer, the higher is used */
			uint32_t process_rank;
			uint32_t vendor_id; /* of the GPUs that it reads; 0: any */
		} source;
		struct {
			double value; /* NAN: missing */
			double maximum;
			uint32_t aggregate;
		} reading;
		struct {
			double busy_pct;
			double memory_bytes;
			double shared_bytes;
			uint32_t shares_client;
			double cpu_pct; /* of one core */
			double host_bytes;
		} process;
		int64_t time_ns;
	};
	char texts[];
};

/* Is there a whole record in the `size` bytes at `record`, which cover its header at least? */
static inline bool
gputop_device_record_fits(const struct gputop_device_record *record, size_t size)
{
	return record->header.size > sizeof(*record) && record->header.size % 8 == 0 &&
	       record->header.size <= size && ((const char *)record)[record->header.size - 1] == 0;
}

enum gputop_device_request_type {
	GPUTOP_DEVICE_REQUEST_SAMPLE = 1,
	GPUTOP_DEVICE_REQUEST_SELECT, /* collect `set` on `device`; none, if it is empty */
	GPUTOP_DEVICE_REQUEST_ONLY,   /* leave every GPU but `device` alone */
};

struct gputop_device_request {
	uint32_t type;
	uint32_t wait_ms;    /* how long the round waits for slow sources */
	uint32_t keep_awake; /* read an idle GPU even if that keeps it from sleeping */
	char device[GPUTOP_DEVICE_KEY_BYTES];
	char set[GPUTOP_DEVICE_SET_BYTES];
};

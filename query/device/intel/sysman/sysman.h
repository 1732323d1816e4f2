/*
 * A Sysman device has several families of components: engines, power domains, sensors and so on.
 * Each sample measures them all before it reports any, because a single DEVICE_LOST answer means
 * that none of the others can be believed.
 */
#pragma once

#include "query/device/intel/sysman/api.h"
#include "util/clock.h"

#include <math.h>

#define GPUTOP_SYSMAN_UNKNOWN_TYPE (-1)
#define GPUTOP_SYSMAN_MAX_VALUES 4
#define GPUTOP_SYSMAN_LABEL_BYTES 64

/* The last snapshot of a counter that only grows. */
struct gputop_sysman_rate {
	bool started;
	uint64_t amount;
	uint64_t time;
};

struct gputop_sysman_component {
	void *handle;
	int type; /* in its family's enumeration */
	int tile; /* its subdevice, or -1 */
	double maximum;
	char label[GPUTOP_SYSMAN_LABEL_BYTES]; /* unique in its family */

	double values[GPUTOP_SYSMAN_MAX_VALUES]; /* the first is the main one; NAN: missing */
	uint32_t flags;
	bool has_had_flags;
	const char *problem; /* why the first value is missing */
	struct gputop_sysman_rate rates[2];
};

struct gputop_sysman_components {
	const struct gputop_sysman_family *family;
	ze_result_t listed;
	size_t count;
	struct gputop_sysman_component *items;
};

struct gputop_sysman_family {
	const char *lister;
	const char *info_key;     /* under which --info lists the components */
	const char *const *names; /* by type */
	size_t name_count;
	const char *other_name;
	bool always_numbered; /* "fan1", as in hwmon, even where there is only one */
	/* Fills in type, tile and maximum. A component that it fails for is still measured. */
	ze_result_t (*describe)(struct gputop_sysman_component *component);
	/* Fills in values, which start as NAN, and may set the problem. */
	ze_result_t (*measure)(struct gputop_sysman_component *component);
	void (*report)(const struct gputop_sysman_components *components,
		       struct gputop_report *report);
};

extern const struct gputop_sysman_family gputop_sysman_engines;
extern const struct gputop_sysman_family gputop_sysman_frequencies;
extern const struct gputop_sysman_family gputop_sysman_power_domains;
extern const struct gputop_sysman_family gputop_sysman_supplies;
extern const struct gputop_sysman_family gputop_sysman_temperatures;
extern const struct gputop_sysman_family gputop_sysman_fans;
extern const struct gputop_sysman_family gputop_sysman_memories;

/* The subdevice that a properties structure names. */
#define GPUTOP_SYSMAN_TILE(properties)                                                             \
	((properties).onSubdevice ? (int)(properties).subdeviceId : -1)

/* --- components.c --- */

/* Lists the components if that has not worked yet, and measures them. False: the GPU is lost. */
bool gputop_sysman_measure(struct gputop_sysman_components *components, void *device);

/* Forgets the snapshots, so that no rate covers a time when the GPU was asleep or lost. */
void gputop_sysman_interrupt(struct gputop_sysman_components *components);

/* Returns the growth of `amount` for each unit of `time`; NAN at first, or if either ran back. */
double gputop_sysman_rate(struct gputop_sysman_rate *rate, uint64_t amount, uint64_t time);

/* Reports each component's first value under its label. */
void gputop_sysman_report_each(const struct gputop_sysman_components *components,
			       enum gputop_reading_kind kind, struct gputop_report *report);

/*
 * Reports the device's main reading: the highest of the first of `types` that has a value, or else
 * why there is none. The power of several tiles is added up instead.
 */
void gputop_sysman_report_main(const struct gputop_sysman_components *components,
			       enum gputop_reading_kind kind, const int *types, size_t type_count,
			       struct gputop_report *report);

/* Reports a further value of a component, as "LABEL WHAT", if it is known. */
void gputop_sysman_report_detail(const struct gputop_sysman_component *component, const char *what,
				 struct gputop_reading reading, struct gputop_report *report);

/* Reports the labels as one static fact. */
void gputop_sysman_report_labels(const struct gputop_sysman_components *components,
				 struct gputop_report *report);

/* --- identity.c --- */

struct gputop_sysman_identity {
	char key[GPUTOP_DEVICE_KEY_BYTES];
	zes_device_properties_t properties; /* zeroed if the driver does not answer */
	zes_pci_speed_t link;
};

/* False for a device that is not a GPU. `index` and `count` place it among all of them. */
bool gputop_sysman_identify(struct gputop_sysman_identity *identity, void *device, size_t index,
			    size_t count, const struct gputop_machine *machine);
void gputop_sysman_report_identity(const struct gputop_sysman_identity *identity,
				   struct gputop_report *report);

/* --- processes.c --- */

struct gputop_sysman_processes {
	uint32_t count;
	zes_process_state_t *items;
};

/* False: the GPU is lost. */
bool gputop_sysman_list_processes(struct gputop_sysman_processes *processes, void *device);
void gputop_sysman_report_processes(const struct gputop_sysman_processes *processes,
				    struct gputop_report *report);

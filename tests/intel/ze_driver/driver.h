/*
 * A Level Zero driver for tests, with known readings and failures on demand. It runs behind the
 * real loader (ZE_ENABLE_ALT_DRIVERS). As it exports the API too, it can also stand in for a loader
 * that has zesInit.
 *
 * It works in the folder $ZE_TEST_FOLDER. It appends the name of each call to the file "calls", and
 * each breach of the API's rules to "breaches". A file named after a function makes it fail: the
 * file holds a result code, "hang" or "crash". Other files switch on the oddities that use them.
 */
#pragma once

#include <level_zero/ze_ddi.h>
#include <level_zero/zes_ddi.h>
#include <stdbool.h>

/* Newer than the oldest headers that are supported. */
ze_result_t zesInit(uint32_t flags);
ze_result_t zesDriverGet(uint32_t *count, zes_driver_handle_t *drivers);
ze_result_t zesDeviceGet(zes_driver_handle_t driver, uint32_t *count, zes_device_handle_t *handles);

/* Returns from the calling function if the test has made it fail. */
#define ENTER()                                                                                    \
	do {                                                                                       \
		ze_result_t planned = enter(__func__);                                             \
		if (planned != ZE_RESULT_SUCCESS)                                                  \
			return planned;                                                            \
	} while (0)

#define REQUIRE(rule)                                                                              \
	do {                                                                                       \
		if (!(rule))                                                                       \
			return breach(__func__, #rule);                                            \
	} while (0)

/* A structure must come with its type, and with nothing chained that was not meant to be. */
#define REQUIRE_PLAIN(structure, type) REQUIRE((structure)->stype == (type) && !(structure)->pNext)

ze_result_t enter(const char *function);
ze_result_t breach(const char *function, const char *rule);
bool oddity(const char *name);

/* A device's handle points to this. */
struct device {
	zes_pci_address_t address;
	uint32_t device_id;
	uint32_t tiles;
	ze_device_type_t type;
	const char *model;
};

extern const struct device devices[3];

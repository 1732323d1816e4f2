/* How samples add up, for the run's totals and for a range alike. */
#pragma once

#include "model/device/devices.h"

/* Returns how much of the sample is in the range. */
double gputop_device_sample_seconds(const struct gputop_device_sample *sample,
				    struct gputop_range range);

/* Returns a value of the sample as it is averaged: an amount becomes a rate. */
double gputop_device_value_level(const struct gputop_device *device,
				 const struct gputop_device_sample *sample,
				 struct gputop_device_value value);

/* The same, for the sample's value at `index`. */
double gputop_device_sample_level(const struct gputop_device *device,
				  const struct gputop_device_sample *sample, uint32_t index);

/* NAN is left out. */
void gputop_device_total_add(struct gputop_device_total *total, double value, double seconds);

void gputop_device_use_add(struct gputop_use_total *total, const struct gputop_device_use *use,
			   double seconds);

/* Returns NAN for an empty total. */
double gputop_device_total_mean(const struct gputop_device_total *total);

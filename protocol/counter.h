/* What every source says about its counters, whether per frame or per device. */
#pragma once

/* How a counter's values combine over a longer time. Captures store these: add only at the end. */
enum gputop_aggregate {
	GPUTOP_AGGREGATE_SUM,  /* an amount: vertices, bytes, nanoseconds */
	GPUTOP_AGGREGATE_MEAN, /* a level or a rate: percent, MHz, watts */
	GPUTOP_AGGREGATE_COUNT,
};

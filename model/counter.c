#include "model/counter.h"

#include "model/text.h"

#include <stdint.h>
#include <stdlib.h>

struct gputop_counter
gputop_counter_make(const char *name, const char *unit, const char *description, const char *source,
		    enum gputop_aggregate aggregate, double maximum)
{
	return (struct gputop_counter){
		.name = gputop_text_clean(name, SIZE_MAX),
		.unit = gputop_text_clean(unit, SIZE_MAX),
		.description = gputop_text_clean(description, SIZE_MAX),
		.source = gputop_text_clean(source, SIZE_MAX),
		.aggregate = aggregate,
		.maximum = maximum,
	};
}

void
gputop_counter_free(struct gputop_counter *counter)
{
	free(counter->name);
	free(counter->unit);
	free(counter->description);
	free(counter->source);
}

#include "capture/store/states.h"

#include "capture/section.h"
#include "util/memory.h"

#include <stdlib.h>

void **
gputop_states_new(void)
{
	void **states = NULL;

	for (size_t count = 0; gputop_sections[count];) {
		void *state = gputop_alloc(1, gputop_sections[count]->state_size);

		*GPUTOP_APPEND(states, count) = state;
	}
	return states;
}

void
gputop_states_free(void **states)
{
	for (size_t i = 0; gputop_sections[i]; i++) {
		if (gputop_sections[i]->release)
			gputop_sections[i]->release(states[i]);
		free(states[i]);
	}
	free(states);
}

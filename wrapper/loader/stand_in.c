/* All that a stand-in library holds beside its stubs. Its state is in the one shared probe. */
#include "wrapper/loader/stubs.h"

static const struct gputop_stubs stubs = GPUTOP_OWN_STUBS;

void
gputop_stubs_bind(void)
{
	gputop_probe_bind(&stubs, false);
}

__attribute__((constructor)) static void
load(void)
{
	gputop_probe_bind(&stubs, true);
}

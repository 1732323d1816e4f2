/* The sampler is the one part of gputop that may be given file capabilities. */
#pragma once

/*
 * Call this first. If the process gained privileges at exec, it loses its environment and, unless
 * the caller is in the gputop group, the privileges too. Returns 1 if it had gained any, and so
 * must take no path from its caller; 0 if not; or a negative errno if it is unsafe to go on.
 */
int gputop_privileges_settle(void);

/* For freestanding.c. */
#include "wrapper/loader/machine.inc"

	.text
	.balign 16
	PRIVATE gputop_system_call
	SYSTEM_CALL_CODE

/*
 * Macros for the generated lists of exports. A stub jumps through its slot, so it needs no
 * prototype and leaves no stack frame. A slot starts out pointing at the stub's second half, which
 * binds every slot and tries again: a library's constructor may call GL before ours has run.
 */
#include "wrapper/loader/machine.inc"

.macro STUBS_BEGIN
	.section .note.gputop, "a", %note
	.balign 4
	.long 16, 0, 1
	.asciz "gputop stand-in" /* GPUTOP_STAND_IN_MARK */

	.data
	.balign __SIZEOF_POINTER__
	PRIVATE gputop_slots
	.text
	BIND_EARLY
	.balign STUB_BYTES
	PRIVATE gputop_stubs
.endm

.macro STUB name
	.globl \name
	.type \name, %function
\name:
1:	STUB_CODE 1b, 2, 3f
	.size \name, . - 1b
	.balign STUB_BYTES
	.data
3:	.dc.a 2b
	.text
.endm

.macro STUBS_END
	PRIVATE gputop_stubs_end
.endm

/* The table in hooks.h. */
.macro HOOKS_BEGIN
	.section .data.rel.ro, "aw"
	.balign __SIZEOF_POINTER__
	PRIVATE gputop_loader_hooks
.endm

.macro HOOK name
	.pushsection .rodata
1:	.asciz "\name"
	.popsection
	.dc.a 1b, gputop_hook_\name
.endm

.macro HOOKS_END
	PRIVATE gputop_loader_hooks_end
.endm

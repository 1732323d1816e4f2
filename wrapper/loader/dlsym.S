/* The preloaded library's dlsym. Its decisions are in preload.c. */
#include "wrapper/loader/machine.inc"

	.text
	.balign 16
	.globl dlsym
	.type dlsym, %function
dlsym:
	DLSYM_CODE
	.size dlsym, . - dlsym

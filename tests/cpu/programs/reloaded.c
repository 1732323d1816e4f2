/* A library for reloader.c, whose one function is named by -DWORK. */
#include "burn.h"

#ifndef WORK
#define WORK work
#endif

void entry(void);

KEPT static void
WORK(void)
{
	burn(500);
}

void
entry(void)
{
	WORK();
}

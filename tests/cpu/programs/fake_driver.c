/* Built under a driver's name. Like a dispatch stub, each GL function jumps on and leaves no frame.
 */
#include "burn.h"

#include <string.h>

void glUniform1f(void);
void glDrawArrays(void);

KEPT static void
store(void)
{
	burn(100);
}

/* Goes down to 48 kB, three times what a sample copies. */
KEPT static void
compile(int depth)
{
	char frame[4000];

	memset(frame, 1, sizeof(frame));
	burn(25);
	if (depth > 1)
		compile(depth - 1);
	__asm__ volatile("" : : "r"(frame) : "memory");
}

void
glUniform1f(void)
{
	store();
}

void
glDrawArrays(void)
{
	compile(12);
}

/*
 * Three functions that take 60, 30 and 10% of the time.
 * shares MILLISECONDS: by the CPU clock. shares -TURNS: by a fixed amount of work.
 */
#include "burn.h"

#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 4

#define PART(name, tenths)                                                                         \
	KEPT static void name(long amount)                                                         \
	{                                                                                          \
		if (amount > 0)                                                                    \
			burn((double)amount *(tenths) / 10 / ROUNDS);                              \
		else                                                                               \
			spin(-amount / 10 / ROUNDS * (tenths));                                    \
	}

PART(sixty, 6)
PART(thirty, 3)
PART(ten, 1)

KEPT static void
forty(long amount)
{
	thirty(amount);
	ten(amount);
	NO_TAIL_CALL();
}

static double
now_s(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int
main(int count, char **arguments)
{
	long amount = count > 1 ? strtol(arguments[1], NULL, 10) : 1000;
	double begin_s = now_s();

	for (int i = 0; i < ROUNDS; i++) {
		sixty(amount);
		forty(amount);
	}
	printf("%f %f\n", now_s() - begin_s, thread_cpu_ms() / 1e3);
	return 0;
}

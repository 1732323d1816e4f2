/* Runs that many rounds of four threads, each far shorter than a tick, and prints its CPU time. */
#include "burn.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

KEPT static void *
job(void *unused)
{
	for (int i = 0; i < 80000; i++)
		__asm__ volatile("nop; nop; nop; nop; nop; nop; nop; nop");
	return unused;
}

int
main(int count, char **arguments)
{
	pthread_t threads[4];

	for (long round = count > 1 ? strtol(arguments[1], NULL, 10) : 0; round > 0; round--) {
		for (int i = 0; i < 4; i++)
			pthread_create(&threads[i], NULL, job, NULL);
		for (int i = 0; i < 4; i++)
			pthread_join(threads[i], NULL);
	}
	printf("%f\n", clock_ms(CLOCK_PROCESS_CPUTIME_ID) / 1e3);
	return 0;
}

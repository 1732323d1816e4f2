/* 12 parallel regions. LLVM's OpenMP library submits each as an ITT frame. */
#include "burn.h"

int
main(void)
{
	for (int i = 0; i < 12; i++) {
#pragma omp parallel num_threads(2)
		burn(5);
	}
	return 0;
}

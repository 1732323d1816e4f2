#include "tests/capture/exercise.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	exercise(exercise_file(data, size), size);
	return 0;
}

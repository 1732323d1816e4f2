// Parallel loops with oneTBB, which marks their pieces as ITT tasks.
#include "burn.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

KEPT static void piece() { burn(10); }

int main()
{
	tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 2);

	tbb::task_arena(2).execute([] { tbb::parallel_for(0, 32, [](int) { piece(); }); });
}

// A library with a mangled name in it.
#include "burn.h"

namespace engine {
template <typename T> struct Solver {
	KEPT static void step(T milliseconds) { burn(milliseconds); }
};
}

extern "C" void run_plugin()
{
	engine::Solver<int>::step(300);
	NO_TAIL_CALL();
}

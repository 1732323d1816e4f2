#include "wrapper/loader/stubs.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* As in machine.inc. */
#ifdef __x86_64__
#define STUB_BYTES 16
#else
#define STUB_BYTES 32
#endif

/* For a program that was bound to a function which its real library lacks. */
static intptr_t
absent_function(void)
{
	return 0;
}

/* The libraries are linked with -z separate-code, so these pages hold no code. */
static bool
protect(ElfW(Sym) * symbols, size_t count, int protection)
{
	uintptr_t start = (uintptr_t)symbols & -(uintptr_t)getpagesize();

	return mprotect((void *)start, (uintptr_t)(symbols + count) - start, protection) == 0;
}

void
gputop_stubs_fill(const struct gputop_stubs *stubs, gputop_stub_chooser *choose, void *data,
		  bool rewrites)
{
	const char *strings = gputop_object_table(&stubs->object, DT_STRTAB);
	const Elf_Symndx *hash = gputop_object_table(&stubs->object, DT_HASH);
	ElfW(Sym) *symbols = gputop_object_table(&stubs->object, DT_SYMTAB);
	size_t count = hash[1];

	rewrites = rewrites && protect(symbols, count, PROT_READ | PROT_WRITE);
	for (ElfW(Sym) *symbol = symbols; symbol < symbols + count; symbol++) {
		const char *stub = stubs->object.base + symbol->st_value;

		if (!gputop_stubs_contain(stubs, stub))
			continue;
		void *target = choose(data, strings + symbol->st_name);

		stubs->slots[(stub - stubs->begin) / STUB_BYTES] =
			target ? target : (void *)absent_function;
		/* The dynamic linker adds the library's base, and passes over a value of 0. */
		if (rewrites)
			symbol->st_value =
				target ? (uintptr_t)target - (uintptr_t)stubs->object.base : 0;
	}
	if (rewrites)
		protect(symbols, count, PROT_READ);
}

bool
gputop_stubs_contain(const struct gputop_stubs *stubs, const void *address)
{
	return (const char *)address >= stubs->begin && (const char *)address < stubs->end;
}

#include "wrapper/loader/static_tls.h"

#include "protocol/libraries.h"
#include "wrapper/loader/object.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* glibc leaves 1,952 bytes spare with one module. The rest is for libraries opened later. */
#define SPARE_BYTES 1280
#define DEFAULT_OPTIONAL_BYTES 512
#define MAX_BYTES (1U << 30)
#define MAX_COMMAND_BYTES (128 << 10)

/* The relocations of the initial-exec model: see "ELF Handling For Thread-Local Storage", 4.3. */
#if defined(__x86_64__)
#define IS_STATIC_TLS(info) (ELF64_R_TYPE(info) == R_X86_64_TPOFF64)
#elif defined(__aarch64__)
#define IS_STATIC_TLS(info) (ELF64_R_TYPE(info) == R_AARCH64_TLS_TPREL)
#else
#define IS_STATIC_TLS(info)                                                                        \
	(ELF32_R_TYPE(info) == R_386_TLS_TPOFF || ELF32_R_TYPE(info) == R_386_TLS_TPOFF32)
#endif
#ifdef __i386__
#define RELOCATION Elf32_Rel
enum {
	RELOCATIONS = DT_REL,
	RELOCATION_BYTES = DT_RELSZ,
	RELATIVE_COUNT = DT_RELCOUNT
};
#else
#define RELOCATION Elf64_Rela
enum {
	RELOCATIONS = DT_RELA,
	RELOCATION_BYTES = DT_RELASZ,
	RELATIVE_COUNT = DT_RELACOUNT
};
#endif

/* Last in a restarted process's environment. Unlike a user's, its value is zero-padded octal. */
#define REQUEST "GLIBC_TUNABLES=glibc.rtld.optional_static_tls="

static char **arguments;
static char **variables;
static size_t variable_count; /* without the request */
static const ElfW(auxv_t) * auxiliary;
static size_t granted_bytes;

__attribute__((constructor)) static void
take_request(int argc, char **argv, char **envp)
{
	(void)argc;
	arguments = argv;
	variables = envp;
	while (envp[variable_count])
		variable_count++;
	auxiliary = (const void *)&envp[variable_count + 1];

	char **last = variable_count ? &envp[variable_count - 1] : NULL;
	if (!last || strncmp(*last, REQUEST "00", strlen(REQUEST "00")) != 0)
		return;
	for (const char *digit = *last + strlen(REQUEST); *digit; digit++)
		granted_bytes = granted_bytes * 8 + (size_t)(*digit - '0');
	/* The room comes out of each thread's stack, so children must not inherit it. */
	*last = (char *)"GPUTOP_RESTARTED=1";
	variable_count--;
}

static size_t
tls_bytes_of(const char *library)
{
	union gputop_library_start start;

	if (gputop_library_read(library, &start) != GPUTOP_LIBRARY_REAL ||
	    start.header.e_phoff != sizeof(start.header))
		return 0;

	const ElfW(Phdr) *segments = (const void *)(start.bytes + sizeof(start.header));
	size_t room = (sizeof(start) - sizeof(start.header)) / sizeof(*segments);
	for (size_t i = 0; i < start.header.e_phnum && i < room; i++) {
		if (segments[i].p_type == PT_TLS)
			return segments[i].p_memsz + segments[i].p_align;
	}
	return 0;
}

/*
 * Does the object reach thread-local storage at a fixed offset? The relocations say so on every
 * processor, and in programs too, where DF_STATIC_TLS is not reliably set.
 */
static bool
uses_static_tls(const struct link_map *map)
{
	struct gputop_loaded_object object = { (char *)map->l_addr, map->l_ld };

	if (!map->l_ld)
		return false;

	const RELOCATION *relocations = gputop_object_table(&object, RELOCATIONS);
	size_t count = gputop_object_value(&object, RELOCATION_BYTES) / sizeof(*relocations);
	for (size_t i = gputop_object_value(&object, RELATIVE_COUNT); i < count; i++) {
		if (IS_STATIC_TLS(relocations[i].r_info))
			return true;
	}
	return false;
}

/* The name that the kernel was given, or for a script its interpreter's; else NULL. */
static const char *
own_program(void)
{
	const ElfW(auxv_t) *entry = auxiliary;

	while (entry->a_type != AT_NULL && entry->a_type != AT_EXECFN)
		entry++;

	const char *names[] = { entry->a_type ? (const char *)entry->a_un.a_val : NULL,
				arguments[0] };
	for (size_t i = 0; i < 2; i++)
		if (names[i] && gputop_same_file(names[i], "/proc/self/exe"))
			return names[i];
	return NULL;
}

static void
execute(const char *program, char **words, size_t bytes)
{
	char request[] = REQUEST "0000000000000000";
	char **environment = __builtin_alloca((variable_count + 2) * sizeof(char *));

	for (char *digit = request + sizeof(request) - 2; bytes; bytes /= 8)
		*digit-- = (char)('0' + bytes % 8);
	memcpy(environment, variables, variable_count * sizeof(char *));
	environment[variable_count] = request;
	environment[variable_count + 1] = NULL;
	execve(program, words, environment);
}

/* For `ld.so OPTIONS PROGRAM`. The linker has taken its own words out of the arguments. */
static void
execute_linker(const char *linker, size_t bytes)
{
	static char command[MAX_COMMAND_BYTES];
	int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
	ssize_t size = read(fd, command, sizeof(command));
	size_t count = 0;

	close(fd);
	if (size <= 0 || size == sizeof(command))
		return;
	for (ssize_t i = 0; i < size; i++)
		count += !command[i];

	char **words = __builtin_alloca((count + 1) * sizeof(char *));
	words[0] = command;
	for (size_t i = 1; i < count; i++)
		words[i] = words[i - 1] + strlen(words[i - 1]) + 1;
	words[count] = NULL;
	execute(linker, words, bytes);
}

static void
restart(const struct link_map *map, size_t bytes)
{
	const char *program = own_program();

	if (program)
		execute(program, arguments, bytes);
	for (; map; map = map->l_prev) {
		if (gputop_same_file(map->l_name, "/proc/self/exe"))
			execute_linker(map->l_name, bytes);
	}
}

void
gputop_static_tls_make_room(const struct link_map *map)
{
	static const char hint[] = "gputop: cannot make room for this program's static TLS; if it "
				   "fails to load, use --no-audit\n";
	static size_t needed_bytes;
	static bool program_reaches_in, has_failed;

	/* The program has no name here. Its own storage is counted, but it may use a library's. */
	if (!*map->l_name)
		program_reaches_in |= uses_static_tls(map);
	/* The kernel's vDSO has no file. */
	if (has_failed || basename(map->l_name) == map->l_name)
		return;

	size_t bytes = tls_bytes_of(map->l_name);
	if (bytes && (program_reaches_in || uses_static_tls(map)))
		needed_bytes += bytes;
	if (needed_bytes <= granted_bytes + SPARE_BYTES || needed_bytes >= MAX_BYTES)
		return;
	restart(map, needed_bytes + DEFAULT_OPTIONAL_BYTES);
	has_failed = write(STDERR_FILENO, hint, sizeof(hint) - 1) != 0;
}

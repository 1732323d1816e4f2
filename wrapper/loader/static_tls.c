#include "wrapper/loader/static_tls.h"

#include "protocol/libraries.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

/* glibc leaves 1,952 bytes spare with one module. The rest is for libraries opened later. */
#define SPARE_BYTES 1280
#define DEFAULT_OPTIONAL_BYTES 512
#define MAX_BYTES (1U << 30)
#define MAX_SEGMENTS 32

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
	struct {
		ElfW(Ehdr) file;
		ElfW(Phdr) segments[MAX_SEGMENTS];
	} start = { 0 };
	int fd = open(library, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return 0;
	ssize_t size = read(fd, &start, sizeof(start));
	close(fd);

	if (size < 0 || start.file.e_phoff != sizeof(start.file))
		return 0;
	for (size_t i = 0; i < start.file.e_phnum && i < MAX_SEGMENTS; i++)
		if (start.segments[i].p_type == PT_TLS)
			return start.segments[i].p_memsz + start.segments[i].p_align;
	return 0;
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
restart(size_t bytes)
{
	const char *program = own_program();
	char request[] = REQUEST "0000000000000000";
	char **environment = __builtin_alloca((variable_count + 2) * sizeof(char *));

	if (!program)
		return;
	for (char *digit = request + sizeof(request) - 2; bytes; bytes /= 8)
		*digit-- = (char)('0' + bytes % 8);
	memcpy(environment, variables, variable_count * sizeof(char *));
	environment[variable_count] = request;
	environment[variable_count + 1] = NULL;
	execve(program, arguments, environment);
}

void
gputop_static_tls_make_room(const char *library)
{
	static size_t needed_bytes;

	needed_bytes += tls_bytes_of(library);
	if (needed_bytes > granted_bytes + SPARE_BYTES && needed_bytes < MAX_BYTES)
		restart(needed_bytes + DEFAULT_OPTIONAL_BYTES);
}

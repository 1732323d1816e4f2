/*
 * The few C library functions that the audit module calls. Linking to the C library would load a
 * second copy of it into every child process, and valgrind cannot check a program that has two.
 * Nothing here sets errno.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_newfstatat
#define SYS_newfstatat SYS_fstatat64
#endif

/* In system_call.S. Returns a negative errno for a failure. */
long gputop_system_call(long number, long a, long b, long c, long d);

static char **variables;

__attribute__((constructor)) static void
keep_variables(int argc, char **argv, char **envp)
{
	(void)argc;
	(void)argv;
	variables = envp;
}

char *
getenv(const char *name)
{
	size_t size = strlen(name);

	for (char **variable = variables; variable && *variable; variable++) {
		if (strncmp(*variable, name, size) == 0 && (*variable)[size] == '=')
			return *variable + size + 1;
	}
	return NULL;
}

int
open(const char *file, int oflag, ...)
{
	return (int)gputop_system_call(SYS_openat, AT_FDCWD, (long)file, oflag, 0);
}

ssize_t
read(int fd, void *buf, size_t nbytes)
{
	return gputop_system_call(SYS_read, fd, (long)buf, (long)nbytes, 0);
}

ssize_t
write(int fd, const void *buf, size_t n)
{
	return gputop_system_call(SYS_write, fd, (long)buf, (long)n, 0);
}

int
close(int fd)
{
	return (int)gputop_system_call(SYS_close, fd, 0, 0, 0);
}

int
execve(const char *path, char *const argv[], char *const envp[])
{
	return (int)gputop_system_call(SYS_execve, (long)path, (long)argv, (long)envp, 0);
}

int
stat(const char *file, struct stat *buf)
{
	return (int)gputop_system_call(SYS_newfstatat, AT_FDCWD, (long)file, (long)buf, 0);
}

size_t
strlen(const char *s)
{
	return strchrnul(s, '\0') - s;
}

char *
strchrnul(const char *s, int c)
{
	while (*s && *s != c)
		s++;
	return (char *)s;
}

char *
basename(const char *filename)
{
	for (const char *slash; *(slash = strchrnul(filename, '/'));)
		filename = slash + 1;
	return (char *)filename;
}

int
strncmp(const char *s1, const char *s2, size_t n)
{
	for (; n > 0 && *s1 && *s1 == *s2; n--)
		s1++, s2++;
	return n ? (unsigned char)*s1 - (unsigned char)*s2 : 0;
}

int
strcmp(const char *s1, const char *s2)
{
	return strncmp(s1, s2, SIZE_MAX);
}

void *
memcpy(void *dest, const void *src, size_t n)
{
	for (size_t i = 0; i < n; i++)
		((char *)dest)[i] = ((const char *)src)[i];
	return dest;
}

void *
memset(void *s, int c, size_t n)
{
	for (size_t i = 0; i < n; i++)
		((char *)s)[i] = (char)c;
	return s;
}

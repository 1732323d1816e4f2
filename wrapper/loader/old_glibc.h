/*
 * Included before each file of the probes, so that they load in a container whose glibc is older
 * than the build's, back to 2.31. Later releases gave these functions new symbol versions, mostly
 * when libdl, libpthread and librt moved into libc (see glibc's NEWS for 2.34). The old versions
 * are the same code, and the lists are in glibc's sysdeps/unix/sysv/linux/ARCH/libc.abilist.
 */
#pragma once

#ifndef __ASSEMBLER__

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#define GPUTOP_OLD_VERSION(x86_64, i386) x86_64
#elif defined(__i386__)
#define GPUTOP_OLD_VERSION(x86_64, i386) i386
#else
#define GPUTOP_OLD_VERSION(x86_64, i386) "2.17"
#endif

#define GPUTOP_BIND_AS(name, old_name, x86_64, i386)                                               \
	__asm__(".symver " #name "," #old_name "@GLIBC_" GPUTOP_OLD_VERSION(x86_64, i386))
#define GPUTOP_BIND(name, x86_64, i386) GPUTOP_BIND_AS(name, name, x86_64, i386)

GPUTOP_BIND(dladdr, "2.2.5", "2.0");
GPUTOP_BIND(dladdr1, "2.3.3", "2.3.3");
GPUTOP_BIND(dlclose, "2.2.5", "2.0");
GPUTOP_BIND(dlerror, "2.2.5", "2.0");
GPUTOP_BIND(dlinfo, "2.3.3", "2.3.3");
GPUTOP_BIND(dlopen, "2.2.5", "2.1");
GPUTOP_BIND(dlsym, "2.2.5", "2.0");
GPUTOP_BIND(dlvsym, "2.2.5", "2.1");
GPUTOP_BIND(pthread_attr_getstack, "2.2.5", "2.2");
GPUTOP_BIND(pthread_attr_getstacksize, "2.2.5", "2.1");
GPUTOP_BIND(pthread_getattr_np, "2.2.5", "2.2.3");
GPUTOP_BIND(pthread_getcpuclockid, "2.2.5", "2.2");
GPUTOP_BIND(pthread_getspecific, "2.2.5", "2.0");
GPUTOP_BIND(pthread_key_create, "2.2.5", "2.0");
GPUTOP_BIND(pthread_key_delete, "2.2.5", "2.0");
GPUTOP_BIND(pthread_mutex_trylock, "2.2.5", "2.0");
GPUTOP_BIND(pthread_mutexattr_init, "2.2.5", "2.0");
GPUTOP_BIND(pthread_mutexattr_settype, "2.2.5", "2.1");
GPUTOP_BIND(pthread_once, "2.2.5", "2.0");
GPUTOP_BIND(pthread_rwlock_init, "2.2.5", "2.1");
GPUTOP_BIND(pthread_rwlock_rdlock, "2.2.5", "2.1");
GPUTOP_BIND(pthread_rwlock_unlock, "2.2.5", "2.1");
GPUTOP_BIND(pthread_rwlock_wrlock, "2.2.5", "2.1");
GPUTOP_BIND(pthread_setspecific, "2.2.5", "2.0");
GPUTOP_BIND(pthread_sigmask, "2.2.5", "2.0");

/* Since 2.38 the headers rename these, to variants that also read 0b101. */
GPUTOP_BIND_AS(__isoc23_sscanf, __isoc99_sscanf, "2.7", "2.7");
GPUTOP_BIND_AS(__isoc23_strtol, strtol, "2.2.5", "2.0");
GPUTOP_BIND_AS(__isoc23_strtoll, strtoll, "2.2.5", "2.0");
GPUTOP_BIND_AS(__isoc23_strtoul, strtoul, "2.2.5", "2.0");
GPUTOP_BIND_AS(__isoc23_strtoull, strtoull, "2.2.5", "2.0");

/* Before 2.33 there were no symbols of these names. The kernel's structure is the same. */
#ifdef __i386__
#define fstat(fd, status) ((int)syscall(SYS_fstat64, fd, status))
#define stat(path, status) ((int)syscall(SYS_stat64, path, status))
#else
#include <fcntl.h>
#define fstat(fd, status) ((int)syscall(SYS_fstat, fd, status))
#define stat(path, status) ((int)syscall(SYS_newfstatat, AT_FDCWD, path, status, 0))
#endif

#endif

/*
 * The audit module that 32-bit x86 programs get when the 32-bit probe is not built. Without one,
 * the dynamic linker would complain in each of them. It uses no C library and no header, so that
 * it builds where no 32-bit development files are installed.
 */
#define EXPORT __attribute__((visibility("default")))

EXPORT unsigned int la_version(unsigned int version);
EXPORT const char *la_objsearch(const char *name, void *cookie, unsigned int flag);

static const char hint[] = "gputop: a 32-bit program loads OpenGL and is not profiled: "
			   "build gputop with --enable-probe32\n";

static _Bool
starts_with(const char *text, const char *start)
{
	while (*start && *text == *start)
		text++, start++;
	return !*start;
}

static _Bool
names_gl(const char *path)
{
	for (; *path; path++) {
		if (starts_with(path, "libGL.so") || starts_with(path, "libGLX.so") ||
		    starts_with(path, "libEGL.so"))
			return 1;
	}
	return 0;
}

static void
write_hint(void)
{
#ifdef __i386__
	int call = 4; /* write */

	__asm__ volatile("int $0x80" : "+a"(call) : "b"(2), "c"(hint), "d"(sizeof(hint) - 1));
#else
	(void)hint;
#endif
}

unsigned int
la_version(unsigned int version)
{
	(void)version;
	return 1;
}

const char *
la_objsearch(const char *name, void *cookie, unsigned int flag)
{
	static _Bool hinted;

	(void)cookie;
	(void)flag;
	if (!hinted && names_gl(name)) {
		hinted = 1;
		write_hint();
	}
	return name;
}

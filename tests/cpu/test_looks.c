/* Looks at made-up threads, whose files are as fs/proc/base.c writes them. */
#include "query/cpu/look.h"
#include "tests/harness/unit.h"
#include "util/clock.h"
#include "util/memory.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PID INT32_MAX /* no process has it */

static char proc[] = "/tmp/gputop-looks-XXXXXX";

/* With no text, the file is taken away. */
static void
put(int tid, const char *name, const char *text)
{
	char *path = gputop_format("%s/%d/task/%d/%s", proc, PID, tid, name);

	for (char *slash = path + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}

	FILE *file = text ? fopen(path, "w") : NULL;
	if (file) {
		fputs(text, file);
		fclose(file);
	} else {
		unlink(path);
	}
	free(path);
}

static void
put_call(int tid, long number, long first, long second)
{
	char *line =
		gputop_format("%ld 0x%lx 0x%lx 0x0 0x0 0x0 0x0 0x7ffc00000000 0x7f0000000000\n",
			      number, first, second);

	put(tid, "syscall", line);
	put(tid, "stat", "1 (a) R) S 1");
	free(line);
}

static void
assert_sight(int tid, enum gputop_wait_kind kind, const char *call, const char *target)
{
	struct gputop_looker looker;
	struct gputop_sight sight;

	assert_int_equal(gputop_looker_open(&looker, proc, PID, tid), 0);
	assert_true(gputop_look(&looker, 1, true, &sight));
	assert_int_equal(sight.kind, kind);
	assert_string_equal(sight.call ? sight.call : "", call);
	assert_string_equal(sight.target ? sight.target : "", target);
	free(sight.target);
	gputop_looker_close(&looker);
}

TEST(a_call_and_its_descriptor_give_the_kind)
{
	static const struct {
		const char *link, *target;
		enum gputop_wait_kind kind;
	} cases[] = {
		{ "pipe:[784551]", "pipe", GPUTOP_WAIT_IO },
		{ "socket:[1]", "socket", GPUTOP_WAIT_IO },
		{ "/data/my level: 1.pak", "/data/my level: 1.pak", GPUTOP_WAIT_IO },
		{ "anon_inode:[timerfd]", "timerfd", GPUTOP_WAIT_SLEEP },
		{ "anon_inode:inotify", "inotify", GPUTOP_WAIT_IO },
		{ "/dev/dri/card0", "/dev/dri/card0", GPUTOP_WAIT_DRIVER },
	};
	char *path = gputop_format("%s/%d/task/1/fd/3", proc, PID);

	put_call(1, SYS_read, 3, 0);
	for (size_t i = 0; i < GPUTOP_COUNT(cases); i++) {
		put(1, "fd/3", NULL);
		assert_int_equal(symlink(cases[i].link, path), 0);
		assert_sight(1, cases[i].kind, "read", cases[i].target);
	}
	free(path);
	put_call(1, SYS_ppoll, 0x1000, 2);
	assert_sight(1, GPUTOP_WAIT_EVENTS, "ppoll", "");
	put_call(1, SYS_ppoll, 0, 0);
	assert_sight(1, GPUTOP_WAIT_SLEEP, "ppoll", "");
	put(1, "syscall", "-1 0x7ffc00000000 0x7f0000000000\n");
	assert_sight(1, GPUTOP_WAIT_IO, "page fault", "");
	put(1, "stat", "1 (a) T 1");
	assert_sight(1, GPUTOP_WAIT_OTHER, "stopped", "");
}

TEST(a_render_thread_rests_when_the_main_thread_does)
{
	put_call(PID, SYS_ppoll, 0x1000, 2);
	put_call(2, SYS_futex, 0x1000, 0x189);
	assert_sight(2, GPUTOP_WAIT_EVENTS, "futex", "");
	put_call(2, SYS_futex, 0x1000, 0x80);
	assert_sight(2, GPUTOP_WAIT_LOCK, "futex", "");
	put_call(2, SYS_futex, 0x1000, 0x189);
	put(PID, "syscall", "running\n");
	assert_sight(2, GPUTOP_WAIT_LOCK, "futex", "");
}

TEST(without_the_call_wchan_tells_the_kind)
{
	struct gputop_looker looker;

	put(3, "stat", "3 (a) S 1");
	put(3, "wchan", "hrtimer_nanosleep");
	assert_sight(3, GPUTOP_WAIT_SLEEP, "nanosleep", "");
	put(3, "wchan", "do_poll.constprop.0");
	assert_sight(3, GPUTOP_WAIT_EVENTS, "poll", "");
	put(3, "wchan", "0");
	assert_sight(3, GPUTOP_WAIT_OTHER, "", "");

	/* Number 3 is read to a 32-bit program. */
	put(3, "syscall", "3 0x3 0x0 0x0 0x0 0x0 0x0 0xffd00000 0xf7f00000\n");
	put(3, "wchan", "anon_pipe_read");
	assert_sight(3, GPUTOP_WAIT_IO, "read", "");

	put(3, "stat", "3 (a) Z 1");
	assert_int_equal(gputop_looker_open(&looker, proc, PID, 3), 0);
	assert_false(gputop_look(&looker, 1, false, &(struct gputop_sight){ 0 }));
	gputop_looker_close(&looker);
}

TEST(a_thread_is_found_by_its_id_in_its_own_namespace)
{
	put_call(4000, SYS_nanosleep, 0, 0);
	put(4000, "status", "Name:\ta\nNSpid:\t4000\t7\nNSpgid:\t4000\t1\n");
	assert_sight(7, GPUTOP_WAIT_SLEEP, "nanosleep", "");
	assert_true(gputop_looker_open(&(struct gputop_looker){ 0 }, proc, PID, 8) < 0);
}

/* Returns how many of 100 looks, 20 ms apart, find it starved. */
static int
count_starved(long ran_ms, long queued_ms)
{
	struct gputop_looker looker;
	struct gputop_sight sight;
	int starved = 0;

	put(5, "syscall", "running\n");
	put(5, "schedstat", "");
	assert_int_equal(gputop_looker_open(&looker, proc, PID, 5), 0);
	for (long i = 1; i <= 100; i++) {
		char *line = gputop_format("%ld000000 %ld000000 %ld\n", 1 + i * ran_ms,
					   i * queued_ms, i);

		put(5, "schedstat", line);
		free(line);
		assert_true(gputop_look(&looker, i * 20 * GPUTOP_NS_PER_MS, false, &sight));
		starved += sight.kind == GPUTOP_WAIT_STARVED;
	}
	gputop_looker_close(&looker);
	return starved;
}

TEST(looks_are_starved_in_the_scheduler_s_proportion)
{
	assert_int_equal(count_starved(20, 0), 0);
	assert_near(count_starved(14, 6), 30, 1);
	assert_int_equal(count_starved(0, 0), 99);
}

static int
remove_entry(const char *path, const struct stat *file, int type, struct FTW *walk)
{
	(void)file, (void)type, (void)walk;
	return remove(path);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_call_and_its_descriptor_give_the_kind),
		cmocka_unit_test(a_render_thread_rests_when_the_main_thread_does),
		cmocka_unit_test(without_the_call_wchan_tells_the_kind),
		cmocka_unit_test(a_thread_is_found_by_its_id_in_its_own_namespace),
		cmocka_unit_test(looks_are_starved_in_the_scheduler_s_proportion),
	};

	if (!mkdtemp(proc))
		return 1;

	int failures = cmocka_run_group_tests(tests, NULL, NULL);
	nftw(proc, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	return failures;
}

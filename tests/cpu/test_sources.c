#include "query/cpu/counters.h"
#include "query/cpu/load.h"
#include "query/cpu/process.h"
#include "query/cpu/resolver.h"
#include "query/cpu/rust.h"
#include "tests/harness/unit.h"
#include "util/clock.h"
#include "util/memory.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *
jit_name(struct gputop_jit_map *map, uint64_t address)
{
	const struct gputop_symbol *symbol = gputop_symbols_find(&map->symbols, address);

	return symbol ? symbol->name : "(none)";
}

TEST(a_perf_map_is_read_as_it_grows)
{
	struct gputop_jit_map map = { 0 };
	FILE *file = tmpfile();

	fputs("1000 10 first one\r\n0x2000 0x20 second\nnonsense\n3000 0 empty\n"
	      "ffffffffffffffff 10 wraps\n4000 10 \n1000 8 recomp",
	      file);
	gputop_jit_map_read(&map, file);
	assert_int_equal(map.symbols.count, 2);
	assert_string_equal(jit_name(&map, 0x100f), "first one");
	assert_string_equal(jit_name(&map, 0x1010), "(none)");
	assert_string_equal(jit_name(&map, 0x201f), "second");

	fseek(file, 0, SEEK_END);
	fputs("iled\n", file);
	gputop_jit_map_read(&map, file);
	assert_string_equal(jit_name(&map, 0x1000), "recompiled");
	gputop_jit_map_free(&map);
	fclose(file);
}

TEST(the_shortest_alias_names_a_function)
{
	struct gputop_symbols symbols = { 0 };

	gputop_symbols_add(&symbols, (struct gputop_symbol){ 16, 32, "free@@GLIBC_2.2.5" });
	gputop_symbols_add(&symbols, (struct gputop_symbol){ 16, 32, "cfree@GLIBC_2.2.5" });
	assert_string_equal(gputop_symbols_find(&symbols, 20)->name, "free@@GLIBC_2.2.5");
	gputop_symbols_free(&symbols);
}

TEST(rust_s_names_are_demangled)
{
	static const char *const cases[][2] = {
		{ "_ZN1g4main28_$u7b$$u7b$closure$u7d$$u7d$17hc2df36d95a7f5e15E",
		  "g::main::{{closure}}" },
		{ "_ZN45_$LT$g..W$LT$T$C$_$GT$$u20$as$u20$g..Tick$GT$4tick17h2a33a33892f5b2f9E."
		  "llvm.1",
		  "<g::W<T,_> as g::Tick>::tick" },
		{ "_RNCNvCshhNdl82Kjmm_1g4main0B3_", "g::main::{closure#0}" },
		{ "_RNvXCshhNdl82Kjmm_1gINtB2_1WfKj4_ENtB2_4Tick4tickB2_",
		  "<g::W<f32, 4> as g::Tick>::tick" },
		{ "_RINvCshhNdl82Kjmm_1g2goINtNtCsgEmfK2I1SDS_4core6option6OptionFG_QL0_SlEbEEB2_",
		  "g::go::<core::option::Option<fn(&mut [i32]) -> bool>>" },
		{ "_RINvC1g2goRDNtC1g8Iteratorp4ItemThEEL_E",
		  "g::go::<&dyn g::Iterator<Item = (u8,)>>" },
		{ "_ZN6engine4stepEv", "" }, /* C++ */
		{ "_RNvB_1a", "" },          /* it refers to itself */
	};

	for (size_t i = 0; i < GPUTOP_COUNT(cases); i++) {
		char *name = gputop_demangle_rust(cases[i][0]);

		assert_string_equal(name ? name : "", cases[i][1]);
		free(name);
		/* No part of a symbol may be read past its end. */
		for (size_t length = 0; cases[i][0][length]; length++) {
			char *part = strndup(cases[i][0], length);

			free(gputop_demangle_rust(part));
			free(part);
		}
	}
}

/* A plain array says which file each page last got. */
TEST(a_mapping_replaces_what_it_overlaps)
{
	struct gputop_process process = { getpid(), gputop_modules_new() };
	struct gputop_cpu_mapping *mapping = gputop_alloc(1, sizeof(*mapping) + 32);
	unsigned owners[64] = { 0 };
	uint64_t seed = 3;

	for (unsigned file = 1; file < 300; file++) {
		mapping->begin = next_random(&seed) % 56;
		mapping->end = mapping->begin + 1 + next_random(&seed) % 8;
		mapping->inode = file;
		snprintf(mapping->path, 32, "/nowhere/%u", file);
		gputop_process_map(&process, mapping);
		for (uint64_t page = 0; page < GPUTOP_COUNT(owners); page++) {
			const struct gputop_cpu_site *site =
				gputop_process_site(&process, page, false);

			if (page >= mapping->begin && page < mapping->end)
				owners[page] = file;
			assert_int_equal(site ? strtoul(site->function + 1, NULL, 10) : 0,
					 owners[page]);
		}
	}
	gputop_process_clear(&process);
	gputop_modules_free(process.modules);
	free(mapping);
}

static void
put_file(const char *root, const char *name, const char *text)
{
	char *path = gputop_format("%s/%s", root, name);

	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}

	FILE *file = fopen(path, "w");
	fputs(text, file);
	fclose(file);
	free(path);
}

static int
remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

TEST(the_clock_is_that_of_the_busy_cpus)
{
	static struct gputop_load_meter meter;
	char root[] = "/tmp/gputop-test-XXXXXX";

	assert_non_null(mkdtemp(root));
	put_file(root, "proc/stat",
		 "cpu  9 9 9 9 9 9 9 9\ncpu0 1 0 0 1 0 0 0 0 0 0\n"
		 "cpu1 1 0 0 1 0 0 0 0 0 0\ncpu3 1 0 0 1 0 0 0 0 0 0\nintr 5\n");
	assert_true(isnan(gputop_load_measure(&meter, root).busy_pct));

	put_file(root, "sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq", "4000000\n");
	put_file(root, "sys/devices/system/cpu/cpu1/cpufreq/scaling_cur_freq", "2000000\n");
	put_file(root, "sys/devices/system/cpu/cpu3/cpufreq/scaling_cur_freq", "400000\n");
	put_file(root, "proc/stat",
		 "cpu  9 9 9 9 9 9 9 9\ncpu0 7 0 3 2 0 0 0 0 6 0\n"
		 "cpu1 4 0 0 5 3 0 0 0 0 0\ncpu3 1 0 0 11 0 0 0 0 0 0\nintr 5\n");

	struct gputop_load load = gputop_load_measure(&meter, root);
	assert_near(load.busy_pct, 40, 1e-9);
	assert_near(load.frequency_mhz, 3500, 1e-9);
	nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* The kernel's task clock stands in for a hardware counter: one count for each nanosecond. */
TEST(a_counter_gives_what_was_added_since_the_last_read)
{
	static struct gputop_cpu_counter counter;
	static struct gputop_target target;

	assert_int_equal(gputop_count_estimate((struct gputop_count){ 100, 40, 10 }), 400);
	assert_true(gputop_count_estimate((struct gputop_count){ 0, 40, 0 }) == GPUTOP_UNKNOWN);
	assert_int_equal(gputop_target_init(&target, getpid(), false), 0);

	int64_t begin_ns = gputop_now_ns();
	if (gputop_cpu_counter_open(&counter, &target, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK,
				    false) < 0) {
		print_message("needs a kernel that allows perf_event_open\n");
		skip();
	}
	for (int i = 0; i < 2; i++) {
		int64_t end_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) + 100 * GPUTOP_NS_PER_MS;

		while (gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
			;

		/* Unlike the CPU clock, it runs on while a virtual machine's host has the core. */
		int64_t read_ns = gputop_now_ns();
		int64_t count = gputop_count_estimate(gputop_cpu_counter_read(&counter));
		assert_in_range(count, 60 * GPUTOP_NS_PER_MS,
				gputop_now_ns() - begin_ns + 10 * GPUTOP_NS_PER_MS);
		begin_ns = read_ns;
	}
	gputop_cpu_counter_close(&counter);
}

TEST(the_resolver_orders_events_and_sheds_samples_when_it_is_full)
{
	static const uint64_t registers[GPUTOP_CPU_REGISTERS], stack[1 << 17];
	const size_t fitting = GPUTOP_RESOLVER_MAX_BYTES / sizeof(stack);
	struct gputop_resolver *resolver = gputop_resolver_new(false);
	struct gputop_cpu_events events = { 0 };

	for (size_t i = 0; i < fitting + 5; i++) {
		gputop_cpu_events_add_sample(&events,
					     (struct gputop_cpu_event){ 1000 - (int64_t)i },
					     registers, stack, sizeof(stack));
		gputop_resolver_submit(resolver, &events);
	}
	gputop_cpu_events_add(&events, (struct gputop_cpu_event){ 1, GPUTOP_CPU_EVENT_START });
	gputop_cpu_events_add(&events, (struct gputop_cpu_event){ 2001, GPUTOP_CPU_EVENT_EXIT });
	gputop_resolver_submit(resolver, &events);
	gputop_resolver_advance(resolver, 2000);
	gputop_resolver_wait(resolver);

	assert_int_equal(gputop_resolver_collect(resolver, &events), 2000);
	assert_in_range(events.lost, 5, 40);
	assert_int_equal(events.count + events.lost, fitting + 6);
	assert_int_equal(events.items[0].type, GPUTOP_CPU_EVENT_START);
	for (size_t i = 1; i < events.count; i++)
		assert_true(events.items[i - 1].time_ns < events.items[i].time_ns);
	gputop_cpu_events_free(&events);
	gputop_resolver_free(resolver);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_perf_map_is_read_as_it_grows),
		cmocka_unit_test(rust_s_names_are_demangled),
		cmocka_unit_test(the_shortest_alias_names_a_function),
		cmocka_unit_test(a_mapping_replaces_what_it_overlaps),
		cmocka_unit_test(the_clock_is_that_of_the_busy_cpus),
		cmocka_unit_test(a_counter_gives_what_was_added_since_the_last_read),
		cmocka_unit_test(the_resolver_orders_events_and_sheds_samples_when_it_is_full),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

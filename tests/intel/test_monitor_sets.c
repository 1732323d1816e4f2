/* A driver with as many GL_AMD_performance_monitor sets as radeonsi. */
#include "query/gl/counters.h"
#include "tests/harness/unit.h"

#include <stdio.h>

#define GROUPS 37
#define SETS_IN_GROUP 100

#pragma GCC diagnostic ignored "-Wunused-parameter"

static void
list_one(struct gputop_counters *counters, struct gputop_counter_run *run)
{
	gputop_counters_add_set(counters, 0, "pipeline", 1);
}

const struct gputop_counter_backend gputop_pipeline_backend = { "", UINT32_MAX, .list = list_one };
const struct gputop_counter_backend gputop_intel_query_backend = { "" };

/* clang-format off */
bool gputop_gl_guard(struct gputop_gl *gl) { return false; }
bool gputop_gl_unguard(struct gputop_gl *gl, bool muted) { return true; }
bool gputop_counters_describe(struct gputop_counter_run *run,
			      const struct gputop_counter_description *description) { return true; }
void gputop_record_append(union gputop_record_buffer *record, const char *text, size_t limit) {}
const struct gputop_record *gputop_record_finish(union gputop_record_buffer *record) { return NULL; }
void gputop_output_describe(struct gputop_output *output, const struct gputop_record *record) {}
void gputop_output_info(struct gputop_output *output, enum gputop_info key, const char *text) {}
void gputop_output_notice(struct gputop_output *output, enum gputop_topic topic,
			  const char *format, ...) {}
/* clang-format on */

static void
get_groups(GLint *count, GLsizei room, GLuint *groups)
{
	for (*count = 0; *count < GROUPS; ++*count)
		groups[*count] = (GLuint)*count;
}

static void
get_name(GLuint group, GLsizei room, GLsizei *length, GLchar *name)
{
	snprintf(name, (size_t)room, "block %u", group);
}

static void
get_counters(GLuint group, GLint *count, GLint *at_once, GLsizei room, GLuint *counters)
{
	*at_once = 2;
	*count = 2 * SETS_IN_GROUP;
}

TEST(all_are_listed_but_only_on_demand)
{
	static struct gputop_counters counters;
	static struct gputop_query_pool pool;
	static struct gputop_output output;
	struct gputop_gl gl = { .features = GPUTOP_GL_HAS_AMD_MONITOR,
				.GetPerfMonitorGroupsAMD = get_groups,
				.GetPerfMonitorGroupStringAMD = get_name,
				.GetPerfMonitorCountersAMD = get_counters };

	pool.gl = &gl;
	gputop_counters_start(&counters, &pool, &output);
	assert_int_equal(counters.set_count, 1);
	assert_int_equal(gputop_counters_find(&counters, "block 36 (part 100)"),
			 GROUPS * SETS_IN_GROUP);
	gputop_counters_free(&counters);
}

int
main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(all_are_listed_but_only_on_demand) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}

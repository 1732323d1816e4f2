/* The units of GL_INTEL_performance_query's counters on Xe2, which the simulation has no GL for. */
#include "query/gl/backend.h"
#include "tests/harness/unit.h"

#include <stdio.h>
#include <stdlib.h>

static struct gputop_counter_description described;

bool
gputop_counters_describe(struct gputop_counter_run *run,
			 const struct gputop_counter_description *description)
{
	described = *description;
	run->counter_count++;
	return true;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

void
gputop_counters_add_set(struct gputop_counters *counters, uint64_t id, const char *name,
			int preference)
{
}

void
gputop_output_notice(struct gputop_output *output, enum gputop_topic topic, const char *format, ...)
{
}

static void
get_query(GLuint id, GLuint room, GLchar *name, GLuint *bytes, GLuint *counters, GLuint *instances,
	  GLuint *capabilities)
{
	*bytes = sizeof(float);
	*counters = 1;
}

/* As Mesa generates it from oa-bmg.xml, which gives no maximum. */
static void
get_counter(GLuint query, GLuint id, GLuint name_room, GLchar *name, GLuint room,
	    GLchar *description, GLuint *offset, GLuint *size, GLuint *type, GLuint *data_type,
	    GLuint64 *maximum)
{
	snprintf(name, name_room, "GPU Busy");
	snprintf(description, room, "The time in which the GPU is not idle Unit: percent.");
	*type = GL_PERFQUERY_COUNTER_DURATION_RAW_INTEL;
	*data_type = GL_PERFQUERY_COUNTER_DATA_FLOAT_INTEL;
}

TEST(a_percentage_with_no_maximum)
{
	struct gputop_gl gl = { .GetPerfQueryInfoINTEL = get_query,
				.GetPerfCounterInfoINTEL = get_counter };
	struct gputop_counter_run run = { &gl, .state = calloc(
						       1, gputop_intel_query_backend.state_bytes) };

	assert_true(gputop_intel_query_backend.open(&run));
	free(run.state);
	assert_string_equal(described.unit, "%");
	assert_near(described.maximum, 100, 0);
}

int
main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_percentage_with_no_maximum) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}

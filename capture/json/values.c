#include "capture/json.h"

#include "model/text.h"

#include <stdlib.h>
#include <string.h>

json_t *
gputop_json_number(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *
gputop_json_integer(int64_t value)
{
	return value == GPUTOP_UNKNOWN ? json_null() : json_integer(value);
}

json_t *
gputop_json_text(const char *text)
{
	if (!text)
		return json_null();

	/* A path or an argument can hold any byte. */
	char *clean = gputop_text_clean(text, strlen(text));
	json_t *json = json_string(clean);

	free(clean);
	return json ? json : json_null();
}

json_t *
gputop_json_stat(const struct gputop_stat *stat)
{
	if (!stat->count)
		return json_null();
	return json_pack("{so so so so so so so}", "mean", gputop_json_number(stat->mean), "min",
			 gputop_json_number(stat->min), "p50", gputop_json_number(stat->p50), "p95",
			 gputop_json_number(stat->p95), "p99", gputop_json_number(stat->p99),
			 "p99_9", gputop_json_number(stat->p99_9), "max",
			 gputop_json_number(stat->max));
}

json_t *
gputop_json_time(const struct gputop_session *session, int64_t time_ns)
{
	if (time_ns == GPUTOP_UNKNOWN)
		return json_null();
	return json_real((double)(time_ns - session->start_ns) / 1e9);
}

json_t *
gputop_json_properties(const struct gputop_properties *properties)
{
	json_t *object = json_object();

	for (size_t i = 0; i < properties->count; i++)
		json_object_set_new(object, properties->items[i].key,
				    gputop_json_text(properties->items[i].value));
	return object;
}

void
gputop_json_print(json_t *json, FILE *out)
{
	json_dumpf(json, out, GPUTOP_JSON_FLAGS | JSON_INDENT(2));
	fputc('\n', out);
	json_decref(json);
}

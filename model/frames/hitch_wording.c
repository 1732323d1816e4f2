/* Hitches in words. */
#include "model/cpu/cpu.h"
#include "model/device/strain.h"
#include "model/format.h"
#include "model/frames/hitch.h"
#include "model/frames/wait_wording.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct gputop_wait_place *
place_of(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	return gputop_waits_place(context->session->cpu, hitch->wait);
}

const char *
gputop_hitch_call(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	const struct gputop_wait_place *place = place_of(context, hitch);

	if (hitch->call != GPUTOP_NONE)
		return gputop_context_name(context, hitch->call);
	return place && hitch->cause == GPUTOP_CAUSE_WAIT ? place->api_function : NULL;
}

/* A driver builds its own variant of a shader when a draw first needs it. */
static bool
is_late_compile(const struct gputop_hitch *hitch, const char *call)
{
	return hitch->call_class == GPUTOP_CALL_SHADER &&
	       (strstr(call, "Draw") || strstr(call, "Dispatch") || strstr(call, "Clear") ||
		strstr(call, "Blit") || strstr(call, "CallList") || strstr(call, "glEnd") ||
		strstr(call, "glBegin"));
}

static const char *
verb_for(const struct gputop_hitch *hitch, const char *call)
{
	switch (hitch->call_class) {
	case GPUTOP_CALL_SHADER:
		return strstr(call, "Link")      ? "linking"
		       : strstr(call, "Compile") ? "compiling"
						 : "building";
	case GPUTOP_CALL_UPLOAD:
		return "uploading";
	case GPUTOP_CALL_READBACK:
		return "reading";
	case GPUTOP_CALL_ALLOCATE:
		return "allocating";
	default:
		return NULL;
	}
}

static char *
describe_call(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	const char *call = gputop_context_name(context, hitch->call);
	const char *object =
		hitch->object == GPUTOP_NONE ? NULL : gputop_context_name(context, hitch->object);

	if (is_late_compile(hitch, call))
		return gputop_format("of it in %s, as the driver compiled %s", call,
				     object ? object : "a shader");
	if (object && !verb_for(hitch, call))
		return gputop_format("of it in %s, with %s", call, object);
	if (object)
		return gputop_format("of it %s %s in %s", verb_for(hitch, call), object, call);
	return gputop_format("of it in %s", call);
}

static char *
describe_what(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	const struct gputop_wait_place *place = place_of(context, hitch);
	char *part, *whole;

	if (hitch->call != GPUTOP_NONE) {
		part = describe_call(context, hitch);
		whole = hitch->call_tid
				? gputop_format("%s, on thread %" PRIu32, part, hitch->call_tid)
				: gputop_strdup(part);
	} else if (place &&
		   (hitch->cause == GPUTOP_CAUSE_WAIT || place->kind == GPUTOP_WAIT_STARVED)) {
		part = gputop_wait_describe(place);
		whole = gputop_format("of it %s%s",
				      hitch->cause == GPUTOP_CAUSE_WAIT ? "" : "in the swap, ",
				      part);
	} else {
		return gputop_strdup(gputop_causes[hitch->cause].phrase);
	}
	free(part);
	return whole;
}

char *
gputop_hitch_describe_cause(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	if (hitch->cause == GPUTOP_CAUSE_UNKNOWN)
		return gputop_strdup("cause unknown");

	bool in_pass = hitch->pass < context->pass_count;
	char *what = describe_what(context, hitch);
	/* Another thread's call can have begun in an earlier frame. */
	int64_t cause_ns = hitch->call_tid && hitch->cause_ns > hitch->frame_ns ? hitch->frame_ns
										: hitch->cause_ns;
	char *text = gputop_format(
		"%s %s%s%s", gputop_format_ns(cause_ns).text, what, in_pass ? ", in pass " : "",
		in_pass ? gputop_context_name(context, context->passes[hitch->pass].name) : "");

	free(what);
	return text;
}

char *
gputop_hitch_describe_strain(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	return gputop_devices_describe_strain(
		context->session->devices, context,
		(struct gputop_range){ hitch->begin_ns, hitch->begin_ns + hitch->duration_ns });
}

char *
gputop_hitch_describe(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	struct gputop_label length = gputop_format_ns(hitch->duration_ns);
	struct gputop_label typical = gputop_format_ns(hitch->typical_ns);
	char *cause = gputop_hitch_describe_cause(context, hitch), *text;

	if (hitch->kind == GPUTOP_HITCH_STRETCH)
		text = gputop_format("frames %" PRId64 " to %" PRId64
				     ": %s at %s fps; a frame took %s instead of %s, %s",
				     hitch->frame, hitch->frame + hitch->frames - 1, length.text,
				     gputop_format_number((double)hitch->frames * 1e9 /
							  (double)hitch->duration_ns)
					     .text,
				     gputop_format_ns(hitch->frame_ns).text, typical.text, cause);
	else if (!hitch->frames)
		text = gputop_format("after frame %" PRId64
				     ": hung for %s with no further frame, %s",
				     hitch->frame - 1, length.text, cause);
	else if (hitch->cause == GPUTOP_CAUSE_UNKNOWN)
		text = gputop_format("frame %" PRId64 ": %s among frames of %s, %s", hitch->frame,
				     length.text, typical.text, cause);
	else
		text = gputop_format("frame %" PRId64 ": %s%s, %s", hitch->frame,
				     hitch->kind == GPUTOP_HITCH_HANG ? "hung for " : "",
				     length.text, cause);
	free(cause);

	char *strain = gputop_hitch_describe_strain(context, hitch);
	char *whole =
		gputop_format("%s%s%s", text, strain ? "; meanwhile " : "", strain ? strain : "");
	free(strain);
	free(text);
	return whole;
}

const char *
gputop_hitch_advice(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	const struct gputop_wait_place *place = place_of(context, hitch);

	if (hitch->call != GPUTOP_NONE &&
	    is_late_compile(hitch, gputop_context_name(context, hitch->call)))
		return "Draw once with each shader and state while loading, so that the driver "
		       "compiles then.";
	if (hitch->call != GPUTOP_NONE && hitch->call_class == GPUTOP_CALL_DRIVER)
		return "The driver stalled in that call: look at what changed just before it.";
	if (place && (hitch->cause == GPUTOP_CAUSE_WAIT || place->kind == GPUTOP_WAIT_STARVED))
		return gputop_wait_advice(place->kind);
	if (hitch->cause == GPUTOP_CAUSE_PRESENT && gputop_context_is_software(context))
		return "A software renderer draws in the swap: see what that frame drew, and what "
		       "else was running.";
	return gputop_causes[hitch->cause].advice;
}

#include "wrapper/gl/message_filter.h"

static bool
covers(const struct gputop_filter_rule *rule, GLenum source, GLenum severity, bool has_id,
       GLuint id)
{
	return (rule->source == GL_DONT_CARE || rule->source == source) &&
	       (rule->severity == GL_DONT_CARE || rule->severity == severity) &&
	       (!rule->has_id || (has_id && rule->id == id));
}

/* Rules that the new one overrides are dropped, so a program that toggles one never fills up. */
static void
add_rule(struct gputop_message_filter *filter, struct gputop_filter_rule rule)
{
	uint32_t kept = 0;

	for (uint32_t i = filter->count == GPUTOP_MAX_FILTER_RULES; i < filter->count; i++) {
		const struct gputop_filter_rule *old = &filter->rules[i];

		if (old->depth < rule.depth ||
		    !covers(&rule, old->source, old->severity, old->has_id, old->id))
			filter->rules[kept++] = *old;
	}
	filter->rules[kept] = rule;
	filter->count = kept + 1;
}

void
gputop_message_filter_control(struct gputop_message_filter *filter, struct gputop_filter_rule rule,
			      GLenum type, GLsizei count, const GLuint *ids)
{
	if (count == 0 && (type == filter->type || type == GL_DONT_CARE))
		add_rule(filter, rule);
	if (type != filter->type || rule.source == GL_DONT_CARE || rule.severity != GL_DONT_CARE)
		return;

	rule.has_id = true;
	for (GLsizei i = 0; ids && i < count; i++) {
		rule.id = ids[i];
		add_rule(filter, rule);
	}
}

void
gputop_message_filter_leave_group(struct gputop_message_filter *filter, int depth)
{
	while (filter->count > 0 && filter->rules[filter->count - 1].depth > depth)
		filter->count--;
}

bool
gputop_message_filter_allows(const struct gputop_message_filter *filter, GLenum source, GLuint id,
			     GLenum severity)
{
	for (uint32_t i = filter->count; i-- > 0;)
		if (covers(&filter->rules[i], source, severity, true, id))
			return filter->rules[i].is_enabled;
	return severity != GL_DEBUG_SEVERITY_LOW;
}

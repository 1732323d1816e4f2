#include "launcher/program/environment.h"

#include "model/text.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* `name` ends at a NUL or an equals sign. */
static char **
find(const struct gputop_environment *environment, const char *name)
{
	size_t length = strcspn(name, "=");

	for (size_t i = 0; i < environment->count; i++) {
		if (!strncmp(environment->settings[i], name, length) &&
		    environment->settings[i][length] == '=')
			return &environment->settings[i];
	}
	return NULL;
}

void
gputop_environment_set(struct gputop_environment *environment, const char *name, const char *value)
{
	char *text = gputop_format("%s=%s", name, value);
	char **setting = find(environment, name);

	if (!setting)
		setting = GPUTOP_APPEND(environment->settings, environment->count);
	free(*setting);
	*setting = text;
}

void
gputop_environment_prepend(struct gputop_environment *environment, const char *name,
			   const char *item)
{
	char **setting = find(environment, name);
	const char *rest = setting ? *setting + strlen(name) + 1 : getenv(name);
	size_t length = strlen(item);

	/* Do not list it twice; and never add an empty item, which is the current folder. */
	if (rest && !strncmp(rest, item, length) && (rest[length] == ':' || !rest[length]))
		item = "";

	char *value =
		gputop_format("%s%s%s", item, *item && rest && *rest ? ":" : "", rest ? rest : "");
	gputop_environment_set(environment, name, value);
	free(value);
}

char **
gputop_environment_merge(const struct gputop_environment *environment)
{
	char **merged = NULL;
	size_t count = 0;

	for (char **inherited = environ; *inherited; inherited++) {
		if (!find(environment, *inherited))
			*GPUTOP_APPEND(merged, count) = *inherited;
	}
	for (size_t i = 0; i < environment->count; i++)
		*GPUTOP_APPEND(merged, count) = environment->settings[i];
	*GPUTOP_APPEND(merged, count) = NULL;
	return merged;
}

void
gputop_environment_print(const struct gputop_environment *environment, FILE *out)
{
	for (size_t i = 0; i < environment->count; i++) {
		const char *setting = environment->settings[i];
		int length = (int)strcspn(setting, "=") + 1;
		char *value = gputop_text_shell_word(setting + length);

		fprintf(out, "%s%.*s%s\n", environment->is_for_export ? "export " : "", length,
			setting, value);
		free(value);
	}
}

void
gputop_environment_free(struct gputop_environment *environment)
{
	for (size_t i = 0; i < environment->count; i++)
		free(environment->settings[i]);
	free(environment->settings);
	*environment = (struct gputop_environment){ 0 };
}

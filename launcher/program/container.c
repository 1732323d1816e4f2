#include "launcher/program/container.h"

#include "launcher/paths.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* Both kinds of container have a /usr of their own, and show the host's below this. */
#define HOST "/run/host"

static bool
is_in_usr(const char *path)
{
	return !strncmp(path, "/usr/", strlen("/usr/"));
}

/* See pressure-vessel-wrap(1). It rewrites the paths in LD_AUDIT and LD_PRELOAD itself. */
static void
share_with_pressure_vessel(struct gputop_environment *environment, const char *wrappers,
			   const char *socket)
{
	if (!is_in_usr(wrappers))
		gputop_environment_prepend(environment, "PRESSURE_VESSEL_FILESYSTEMS_RO", wrappers);
	if (socket && *socket == '/' && !strchr(socket, ':'))
		gputop_environment_prepend(environment, "PRESSURE_VESSEL_FILESYSTEMS_RW", socket);
}

static void
add_word(struct gputop_words *command, char *word)
{
	*GPUTOP_APPEND(command->items, command->count) = word;
}

/* Returns --env=SETTING, with each mention of the wrappers as the sandbox sees them. */
static char *
flatpak_setting(const char *setting, const char *wrappers)
{
	char *word = gputop_format("--env=%s", setting);

	for (size_t done = 0; is_in_usr(wrappers) && strstr(word + done, wrappers);) {
		int at = (int)(strstr(word + done, wrappers) - word);
		char *longer = gputop_format("%.*s" HOST "%s", at, word, word + at);

		free(word);
		word = longer;
		done = (size_t)at + strlen(HOST) + strlen(wrappers);
	}
	return word;
}

static bool
is_setting_of(const char *setting, const char *name)
{
	return !strncmp(setting, name, strlen(name)) && setting[strlen(name)] == '=';
}

/* See flatpak-run(1). */
static void
share_with_flatpak(struct gputop_words *command, const struct gputop_environment *environment,
		   const char *wrappers, const char *socket)
{
	/* After ours come the folders that a Flatpak's runtime usually lists. */
	char *data = gputop_format("XDG_DATA_DIRS=%s/share:/app/share:/usr/share:/usr/share/"
				   "runtime/share:/run/host/user-share:/run/host/share",
				   wrappers);

	add_word(command,
		 gputop_format("--filesystem=%s:ro", is_in_usr(wrappers) ? "host-os" : wrappers));
	if (socket && *socket == '/')
		add_word(command, gputop_format("--filesystem=%s", socket));
	for (size_t i = 0; i < environment->count; i++) {
		const char *setting = environment->settings[i];

		/* The host's lists would replace the sandbox's. The audit module needs no path. */
		if (is_setting_of(setting, "XDG_DATA_DIRS"))
			setting = data;
		if (!is_setting_of(setting, "LD_LIBRARY_PATH"))
			add_word(command, flatpak_setting(setting, wrappers));
	}
	free(data);
}

struct gputop_words
gputop_container_prepare(struct gputop_environment *environment, char *const *program,
			 const char *socket)
{
	char *wrappers = gputop_installed_path(GPUTOP_BIN_TO_WRAPPERS, NULL);
	struct gputop_words command = { 0 };
	bool follows_flatpak = false;

	share_with_pressure_vessel(environment, wrappers, socket);
	for (; *program; program++) {
		add_word(&command, gputop_strdup(*program));
		if (follows_flatpak && !strcmp(*program, "run"))
			share_with_flatpak(&command, environment, wrappers, socket);
		if (**program != '-')
			follows_flatpak = !strcmp(basename(*program), "flatpak");
	}
	add_word(&command, NULL);
	command.count--;
	free(wrappers);
	return command;
}

void
gputop_container_free(struct gputop_words *command)
{
	for (size_t i = 0; i < command->count; i++)
		free(command->items[i]);
	free(command->items);
}

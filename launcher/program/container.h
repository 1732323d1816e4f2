/* Lets the probes and the socket into the containers that games run in. */
#pragma once

#include "launcher/options.h"
#include "launcher/program/environment.h"

/*
 * Adds the variables that Steam's pressure-vessel reads. Gives the command to run: `program`, with
 * more options if it is a `flatpak run`. `socket` may be NULL.
 */
struct gputop_words gputop_container_prepare(struct gputop_environment *environment,
					     char *const *program, const char *socket);

void gputop_container_free(struct gputop_words *command);

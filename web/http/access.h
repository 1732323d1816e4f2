/* Who gets an answer. docs/web.md states the rules. */
#pragma once

#include "util/error.h"

#include <limits.h>
#include <stdbool.h>

#define GPUTOP_TOKEN_MIN_BYTES 16U
#define GPUTOP_TOKEN_MAX_BYTES 128U

struct gputop_access {
	char token[GPUTOP_TOKEN_MAX_BYTES + 1];
	bool loopback;       /* the server listens on nothing else */
	const char *address; /* as --listen gave it, or NULL */
	char machine[HOST_NAME_MAX + 1];
};

/* What a request shows for itself. Absent texts are NULL. */
struct gputop_credentials {
	bool from_owner;
	const char *host;
	const char *origin;
	const char *authorization;
	const char *token; /* from the query string */
};

/* Reads the token from `token_file`, or makes one up for NULL. */
int gputop_access_init(struct gputop_access *access, bool loopback, const char *address,
		       const char *token_file, struct gputop_error *error);

/* Is the server on loopback, and the other end of this connection held by gputop's own user? */
bool gputop_access_is_owner(const struct gputop_access *access, int connection);

/* Returns 0, -EPERM for a wrong Host or Origin, or -EACCES for want of the token. */
int gputop_access_check(const struct gputop_access *access,
			const struct gputop_credentials *credentials, struct gputop_error *error);

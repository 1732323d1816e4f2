/* HTTP responses, each with the headers that keep a browser from misusing it. */
#pragma once

#include "util/error.h"

#include <microhttpd.h>

#define GPUTOP_JSON_TYPE "application/json"

/* Adds the headers to a new response, and returns it. */
struct MHD_Response *gputop_response_typed(struct MHD_Response *response, const char *type);

/* Takes over `text`. */
struct MHD_Response *gputop_response_text(char *text, const char *type);

/* Queues a response and gives up the caller's reference to it. */
enum MHD_Result gputop_respond(struct MHD_Connection *connection, unsigned status,
			       struct MHD_Response *response);

/* Queues the message, as plain text, with the HTTP status that stands for the negative errno. */
enum MHD_Result gputop_refuse(struct MHD_Connection *connection, int code,
			      const struct gputop_error *error);

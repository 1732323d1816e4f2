#include "web/http/access.h"

#include "web/http/peer.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define DIGITS "0123456789"
/* What needs no escape in a URL or a header. */
#define TOKEN_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-._~"

static int
make_token(char *token, struct gputop_error *error)
{
	unsigned char bytes[16];

	if (getrandom(bytes, sizeof(bytes), 0) != sizeof(bytes))
		return gputop_fail(error, -errno, "cannot make a token: %s", strerror(errno));
	for (size_t i = 0; i < sizeof(bytes); i++)
		snprintf(token + 2 * i, 3, "%02x", bytes[i]);
	return 0;
}

static int
read_token(char *token, const char *path, struct gputop_error *error)
{
	char text[GPUTOP_TOKEN_MAX_BYTES + 4] = "";
	FILE *file = fopen(path, "re");
	size_t size, length;

	if (!file)
		return gputop_fail(error, -errno, "cannot read the token in %s: %s", path,
				   strerror(errno));
	size = fread(text, 1, sizeof(text) - 1, file);
	fclose(file);
	length = strspn(text, TOKEN_CHARACTERS);
	if (length < GPUTOP_TOKEN_MIN_BYTES || length > GPUTOP_TOKEN_MAX_BYTES ||
	    length + strspn(text + length, "\r\n") != size)
		return gputop_fail(error, -EINVAL,
				   "%s must hold one line of %u to %u letters, digits and -._~",
				   path, GPUTOP_TOKEN_MIN_BYTES, GPUTOP_TOKEN_MAX_BYTES);
	memcpy(token, text, length);
	return 0;
}

int
gputop_access_init(struct gputop_access *access, bool loopback, const char *address,
		   const char *token_file, struct gputop_error *error)
{
	*access = (struct gputop_access){ .loopback = loopback, .address = address };
	gethostname(access->machine, sizeof(access->machine) - 1);
	return token_file ? read_token(access->token, token_file, error)
			  : make_token(access->token, error);
}

bool
gputop_access_is_owner(const struct gputop_access *access, int connection)
{
	const char *invoker = getuid() == 0 ? getenv("SUDO_UID") : NULL;
	uid_t user;

	if (!access->loopback || gputop_peer_user(connection, &user) < 0)
		return false;
	return user == getuid() || (invoker && user == strtoul(invoker, NULL, 10));
}

/* Copies the name out of "name", "name:port" or "[v6]:port". Any port passes, for ssh tunnels. */
static bool
split_host(const char *host, char name[NI_MAXHOST])
{
	bool bracketed = host[0] == '[';
	size_t length = strcspn(host + bracketed, bracketed ? "]" : ":");
	const char *rest = host + bracketed + length;

	if (length == 0 || length >= NI_MAXHOST || (bracketed && *rest++ != ']'))
		return false;
	memcpy(name, host + bracketed, length);
	name[length] = '\0';
	return *rest == '\0' || (*rest == ':' && rest[1 + strspn(rest + 1, DIGITS)] == '\0');
}

/* A page elsewhere can point a name of its own at this address, but cannot send one of these. */
static bool
is_our_host(const struct gputop_access *access, const char *host)
{
	size_t length = strcspn(access->machine, ".");
	char name[NI_MAXHOST];
	struct in6_addr v6;
	struct in_addr v4;

	if (!host || !split_host(host, name))
		return false;
	if (inet_pton(AF_INET, name, &v4) == 1)
		return !access->loopback || ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	if (inet_pton(AF_INET6, name, &v6) == 1)
		return !access->loopback || IN6_IS_ADDR_LOOPBACK(&v6);
	if (strcasecmp(name, "localhost") == 0 ||
	    (access->address && strcasecmp(name, access->address) == 0))
		return true;
	/* The machine's name in any domain: safe only because the token is needed as well. */
	return !access->loopback && strncasecmp(name, access->machine, length) == 0 &&
	       (name[length] == '\0' || name[length] == '.');
}

static bool
is_same_origin(const char *origin, const char *host)
{
	static const char *const schemes[] = { "http://", "https://" };

	for (size_t i = 0; i < 2; i++) {
		if (strncmp(origin, schemes[i], strlen(schemes[i])) == 0)
			return strcasecmp(origin + strlen(schemes[i]), host) == 0;
	}
	return false;
}

/* Takes the same time wherever the texts differ. */
static bool
is_token(const struct gputop_access *access, const char *text)
{
	size_t length = strlen(access->token);
	volatile int difference = 0;

	if (!text || strlen(text) != length)
		return false;
	for (size_t i = 0; i < length; i++)
		difference |= text[i] ^ access->token[i];
	return difference == 0;
}

static const char *
bearer_token(const char *authorization)
{
	static const char scheme[] = "Bearer ";

	if (!authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0)
		return NULL;
	return authorization + strlen(scheme);
}

int
gputop_access_check(const struct gputop_access *access,
		    const struct gputop_credentials *credentials, struct gputop_error *error)
{
	if (!is_our_host(access, credentials->host))
		return gputop_fail(error, -EPERM, "wrong Host: reach this server as %s",
				   access->loopback ? "localhost"
						    : "its IP address or the machine's own name");
	if (credentials->origin && !is_same_origin(credentials->origin, credentials->host))
		return gputop_fail(error, -EPERM,
				   "wrong Origin: other sites cannot use this server");
	if (credentials->from_owner || is_token(access, credentials->token) ||
	    is_token(access, bearer_token(credentials->authorization)))
		return 0;
	return gputop_fail(error, -EACCES,
			   "this needs the token: open the address with ?token= in it that gputop "
			   "printed when it started");
}

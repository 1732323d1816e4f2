/* This reads /proc/net: netlink's sock_diag is quicker, but many boards' kernels leave it out. */
#include "web/http/peer.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct endpoint {
	char text[40];
};

/* The columns of /proc/net/tcp and tcp6 (Documentation/networking/proc_net_tcp.rst). */
enum {
	LOCAL = 1,
	REMOTE = 2,
	USER = 7,
	INODE = 9,
	COLUMNS
};

/* The kernel prints an address as words in the machine's byte order. */
static struct endpoint
spell(const union address *address, int family)
{
	uint32_t words[4] = { 0, 0, htonl(0xffff), address->v4.sin_addr.s_addr };
	unsigned port = ntohs(address->v4.sin_port);
	struct endpoint endpoint;

	if (address->any.sa_family == AF_INET6)
		memcpy(words, &address->v6.sin6_addr, sizeof(words));
	if (family == AF_INET)
		snprintf(endpoint.text, sizeof(endpoint.text), "%08X:%04X", words[3], port);
	else
		snprintf(endpoint.text, sizeof(endpoint.text), "%08X%08X%08X%08X:%04X", words[0],
			 words[1], words[2], words[3], port);
	return endpoint;
}

static int
find_socket(int family, const union address *from, const union address *to, uid_t *user)
{
	struct endpoint local = spell(from, family), remote = spell(to, family);
	FILE *table = fopen(family == AF_INET ? "/proc/net/tcp" : "/proc/net/tcp6", "re");
	int result = -ENOENT;
	char line[512];

	if (!table)
		return -errno;
	while (result < 0 && fgets(line, sizeof(line), table)) {
		char *columns[COLUMNS], *rest = line;

		for (size_t i = 0; i < COLUMNS; i++)
			columns[i] = strtok_r(i ? NULL : line, " ", &rest);
		/* A socket that its process has closed has inode 0, and can be listed as root's. */
		if (!columns[INODE] || strcmp(columns[LOCAL], local.text) != 0 ||
		    strcmp(columns[REMOTE], remote.text) != 0 || strcmp(columns[INODE], "0") == 0)
			continue;
		*user = (uid_t)strtoul(columns[USER], NULL, 10);
		result = 0;
	}
	fclose(table);
	return result;
}

int
gputop_peer_user(int connection, uid_t *user)
{
	union address ours = { 0 }, theirs = { 0 };
	socklen_t our_size = sizeof(ours), their_size = sizeof(theirs);

	if (getsockname(connection, &ours.any, &our_size) < 0 ||
	    getpeername(connection, &theirs.any, &their_size) < 0)
		return -errno;
	/* A table that changes while it is read can skip a row, so a miss gets a second look. */
	for (int look = 0; look < 2; look++) {
		/* An IPv6 socket can connect to an IPv4 address too. */
		if ((ours.any.sa_family == AF_INET &&
		     find_socket(AF_INET, &theirs, &ours, user) == 0) ||
		    find_socket(AF_INET6, &theirs, &ours, user) == 0)
			return 0;
	}
	return -ENOENT;
}

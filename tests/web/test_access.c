#include "tests/harness/unit.h"

#include "util/clock.h"
#include "web/http/access.h"
#include "web/http/listener.h"
#include "web/http/peer.h"

#include <arpa/inet.h>
#include <errno.h>
#include <unistd.h>

#define TOKEN "0123456789abcdef"

static const struct gputop_access on_loopback = { TOKEN, true, NULL, "board.lan" };
static const struct gputop_access on_network = { TOKEN, false, "gpu.example", "board.lan" };

static int
check(const struct gputop_access *access, struct gputop_credentials credentials)
{
	struct gputop_error error;

	return gputop_access_check(access, &credentials, &error);
}

TEST(only_names_that_no_other_site_can_have_pass_as_host)
{
	static const struct {
		const char *host;
		int on_loopback, on_network;
	} cases[] = {
		{ "localhost", 0, 0 },
		{ "LOCALHOST:8000", 0, 0 },
		{ "127.0.0.1:7890", 0, 0 },
		{ "[::1]:7890", 0, 0 },
		{ "192.0.2.1:7890", -EPERM, 0 },
		{ "[2001:db8::1]", -EPERM, 0 },
		{ "board:7890", -EPERM, 0 },
		{ "board.local", -EPERM, 0 },
		{ "gpu.example", -EPERM, 0 },
		{ "boardroom", -EPERM, -EPERM },
		{ "localhost.example", -EPERM, -EPERM },
		{ "127.0.0.1.example", -EPERM, -EPERM },
		{ "localhost:80@example", -EPERM, -EPERM },
		{ "[::1", -EPERM, -EPERM },
		{ "", -EPERM, -EPERM },
		{ NULL, -EPERM, -EPERM },
	};

	for (size_t i = 0; i < GPUTOP_COUNT(cases); i++) {
		struct gputop_credentials credentials = { .host = cases[i].host, .token = TOKEN };

		assert_int_equal(check(&on_loopback, credentials), cases[i].on_loopback);
		assert_int_equal(check(&on_network, credentials), cases[i].on_network);
	}
}

TEST(the_origin_must_be_the_host)
{
	static const char *const others[] = { "null",
					      "",
					      "http://localhost",
					      "http://localhost:81",
					      "http://localhost:80.example",
					      "localhost:80" };
	struct gputop_credentials credentials = { true, "localhost:80", "http://localhost:80" };

	assert_int_equal(check(&on_loopback, credentials), 0);
	for (size_t i = 0; i < GPUTOP_COUNT(others); i++) {
		credentials.origin = others[i];
		assert_int_equal(check(&on_loopback, credentials), -EPERM);
	}
}

TEST(others_need_the_whole_token)
{
	static const char *const wrong[] = { NULL, "", "0123456789abcde", "0123456789abcdef0",
					     "1123456789abcdef" };
	struct gputop_credentials credentials = { false, "localhost", NULL, "Basic " TOKEN };

	for (size_t i = 0; i < GPUTOP_COUNT(wrong); i++) {
		credentials.token = wrong[i];
		assert_int_equal(check(&on_loopback, credentials), -EACCES);
	}
	credentials.authorization = "bearer " TOKEN;
	assert_int_equal(check(&on_loopback, credentials), 0);
}

/* The kernel can list a socket that was closed as root's. */
TEST(a_peer_that_has_hung_up_is_nobody)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int client = socket(AF_INET, SOCK_STREAM, 0), connection;
	struct gputop_listener listener;
	struct gputop_error error;
	uid_t user = getuid() + 1;

	assert_int_equal(gputop_listener_open(&listener, "127.0.0.1", 0, &error), 0);
	address.sin_port = htons(listener.port);
	assert_int_equal(connect(client, (struct sockaddr *)&address, sizeof(address)), 0);
	while ((connection = accept(listener.fds[0], NULL, NULL)) < 0)
		assert_int_equal(errno, EAGAIN);
	assert_int_equal(gputop_peer_user(connection, &user), 0);
	assert_int_equal(user, getuid());
	close(client);
	assert_true(gputop_peer_user(connection, &user) < 0);
	close(connection);
	gputop_listener_close(&listener);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_names_that_no_other_site_can_have_pass_as_host),
		cmocka_unit_test(the_origin_must_be_the_host),
		cmocka_unit_test(others_need_the_whole_token),
		cmocka_unit_test(a_peer_that_has_hung_up_is_nobody),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

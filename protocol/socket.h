/*
 * The handshake. A program connects to a viewer's Unix socket, sends one byte with a channel's
 * descriptor attached, and hangs up. Each side checks the other's user.
 */
#pragma once

#include <sys/socket.h>

#define GPUTOP_SOCKET_PATH_BYTES 108
#define GPUTOP_TMP_SOCKET_FORMAT "/tmp/gputop-%u/socket"
/* How the folder of a launcher's private socket is named. */
#define GPUTOP_PRIVATE_FOLDER "/gputop-run-"

/*
 * Writes $GPUTOP_SOCKET to `path`, or else the user's default: gputop/socket in $XDG_RUNTIME_DIR,
 * or /tmp/gputop-UID/socket without one. Returns 0 or -ENAMETOOLONG.
 */
int gputop_socket_path(char path[GPUTOP_SOCKET_PATH_BYTES]);

/* Writes the user's default, whatever $GPUTOP_SOCKET says. */
int gputop_socket_default_path(char path[GPUTOP_SOCKET_PATH_BYTES]);

/* Connects without blocking. Returns the socket, or a negative errno. */
int gputop_socket_connect(const char *path);

/* Finds the process and user at the other end. Returns 0 or a negative errno. */
int gputop_socket_peer(int connection, struct ucred *peer);

/* Sends `fd` to a listener that is this user or root. Returns 0 or a negative errno. */
int gputop_socket_send(const char *path, int fd);

/* Returns a non-blocking listening socket at `path`, which must not exist, or a negative errno. */
int gputop_socket_listen(const char *path);

/* Returns the descriptor that the peer sent, -EAGAIN if it has not yet, or a negative errno. */
int gputop_socket_receive(int connection);

// Wakes a sentry, through the socket on which runsc talks to it. SentrySocket.java does the same for the agent.
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "launcher.h"

enum { ANSWER_MILLIS = 20 };

// It reads the clock, and finds no process.
static const char CALL[] = "{\"method\":\"containerManager.Processes\",\"arg\":\"-\"}";

// runsc uses the first folder in which the socket's path is short enough.
static bool connect_to_sentry(int line, const struct call *call) {
  const char *folders[] = {call->root, "/var/run", "/run", "/tmp"};
  for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = snprintf(address.sun_path, sizeof address.sun_path, "%s/runsc-%s.sock", folders[i], call->sandbox);
    if (length < sizeof address.sun_path && connect(line, (struct sockaddr *)&address, sizeof address) == 0) return true;
  }
  return false;
}

// The answer itself is of no interest, and a sentry that is stuck gives none.
void sentry_wake(const struct call *call) {
  char answer[256];
  int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (line < 0) return;
  if (connect_to_sentry(line, call) && send(line, CALL, sizeof CALL - 1, MSG_NOSIGNAL) > 0 &&
      poll(&(struct pollfd){.fd = line, .events = POLLIN}, 1, ANSWER_MILLIS) > 0)
    recv(line, answer, sizeof answer, 0);
  close(line);
}

// Wakes a sentry, through the socket on which runsc talks to it. SentrySocket.java does the same for the agent.
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "launcher.h"

enum { ANSWER_MILLIS = 20 };

// It reads the clock, and finds no process.
static const char CALL[] = "{\"method\":\"containerManager.Processes\",\"arg\":\"-\"}";

// Older releases use the first of these folders in which the socket's path fits an address. Newer ones, and this, go by a
// descriptor.
static bool connect_to_sentry(int line, const struct call *call) {
  const char *folders[] = {call->root, "/var/run", "/run", "/tmp"};
  int file = -1;
  for (size_t i = 0; file < 0 && i < sizeof folders / sizeof *folders; i++) {
    char path[PATH_MAX];
    path_of(path, "%s/runsc-%s.sock", folders[i], call->sandbox);
    file = open(path, O_PATH | O_CLOEXEC);
  }
  if (file < 0) return false;
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", file);
  bool connected = connect(line, (struct sockaddr *)&address, sizeof address) == 0;
  close(file);
  return connected;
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

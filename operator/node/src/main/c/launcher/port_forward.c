// For `kubectl port-forward`, containerd connects to 127.0.0.1 in the pod's network namespace. gVisor has a network of its
// own, so nothing listens there. A forwarder process does, and has the sentry connect to the same port of the guest's loopback.
//
// gVisor cannot save such a connection, so the agent ends them all before a memory capture. ForwardedPorts.java is the other side.
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "launcher.h"

enum { CHUNK = 64 << 10 };

// As long as containerd waits for the answer to a client that has closed its sending half.
enum { LAST_ANSWER_SECONDS = 1 };

// Returns at the end of `from`, also if `to` has gone.
static void copy(int from, int to) {
  static char chunk[CHUNK];
  for (ssize_t count; (count = read(from, chunk, sizeof chunk)) > 0;)
    if (send(to, chunk, count, MSG_NOSIGNAL) != count) shutdown(from, SHUT_WR);
}

// The sentry takes only a Unix socket, which runsc opens by name. An abstract name exists in the pod's namespace alone.
static int connect_to_guest(const struct call *call, const struct plan *plan, unsigned port) {
  char name[32], number[8], output[MESSAGE_MAX];
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  int length = snprintf(name, sizeof name, "@sandglass-%d", getpid());
  memcpy(address.sun_path + 1, name + 1, length - 1);
  snprintf(number, sizeof number, "%u", port);
  char *command[] = {"port-forward", "--stream", name, (char *)call->sandbox, number, NULL};
  int meeting = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (meeting < 0) return -1;
  bool handed_over = bind(meeting, (struct sockaddr *)&address, offsetof(struct sockaddr_un, sun_path) + length) == 0 &&
                     listen(meeting, 1) == 0 && runsc_capture(call, plan, command, output, sizeof output) == 0;
  int guest = handed_over ? accept(meeting, NULL, NULL) : -1;
  close(meeting);
  return guest;
}

// Whoever writes to this pipe ends the connection, and it is removed once the sentry has let go of that.
static int open_switch(const struct call *call, char path[PATH_MAX]) {
  path_of(path, "%s/forward.%d", call->folder, getpid());
  for (;;) {
    sandbox_await_capture(call);
    unlink(path);
    int cut = mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (cut < 0 || !sandbox_is_being_captured(call)) return cut;
    close(cut);
    unlink(path);
  }
}

// Each direction has a process, so that neither waits for the other.
static void relay(int client, int guest, int cut) {
  pid_t inward = fork_or_fail();
  if (inward == 0) {
    copy(client, guest);
    // The sentry knows no half-closed connection, so this closes both halves.
    sleep(LAST_ANSWER_SECONDS);
    shutdown(guest, SHUT_WR);
    _exit(0);
  }
  pid_t watcher = fork_or_fail();
  if (watcher == 0) {
    poll(&(struct pollfd){.fd = cut, .events = POLLIN}, 1, -1);
    shutdown(client, SHUT_RDWR);
    shutdown(guest, SHUT_WR);
    _exit(0);
  }
  copy(guest, client);
  shutdown(client, SHUT_WR);
  kill(watcher, SIGKILL);
}

static _Noreturn void forward(const struct call *call, const struct plan *plan, int client) {
  char path[PATH_MAX];
  struct sockaddr_in asked = {0};
  signal(SIGCHLD, SIG_DFL);
  int cut = open_switch(call, path);
  bool known = cut >= 0 && getsockname(client, (struct sockaddr *)&asked, &(socklen_t){sizeof asked}) == 0;
  int guest = known ? connect_to_guest(call, plan, ntohs(asked.sin_port)) : -1;
  if (guest >= 0) relay(client, guest, cut);
  unlink(path);
  _exit(0);
}

static int open_pod_network(const struct call *call) {
  char path[PATH_MAX];
  const char *value = call->config ? json_after(call->config, "\"type\":\"network\",\"path\":\"") : NULL;
  if (!value) return -1;
  path_of(path, "%.*s", (int)strcspn(value, "\""), value);
  return open(path, O_RDONLY | O_CLOEXEC);
}

static _Noreturn void serve(const struct call *call, const struct plan *plan, int sentry, int listener) {
  signal(SIGCHLD, SIG_IGN);
  struct pollfd events[] = {{.fd = sentry, .events = POLLIN}, {.fd = listener, .events = POLLIN}};
  while (poll(events, 2, -1) > 0 && !events[0].revents) {
    int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (client < 0) continue;
    if (fork() == 0) forward(call, plan, client);
    close(client);
  }
  _exit(0);
}

// It ends with its sandbox. Where the node cannot do this, the sandbox runs all the same, and kubectl's connections are refused.
void port_forward_start(const struct call *call, const struct plan *plan) {
  if (!sandbox_has(call, "forwards-ports") || fork() != 0) return;
  release_stdio();
  setsid();
  int sentry = (int)syscall(SYS_pidfd_open, plan->sentry, 0), namespace = open_pod_network(call);
  if (sentry < 0 || !sentry_is_alive(plan) || namespace < 0 || setns(namespace, CLONE_NEWNET) != 0 || chdir("/") != 0) _exit(1);
  struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (listener < 0 || bind(listener, (struct sockaddr *)&loopback, sizeof loopback) != 0 || listen(listener, SOMAXCONN) != 0 ||
      !ports_catch(namespace, listener))
    _exit(1);
  serve(call, plan, sentry, listener);
}

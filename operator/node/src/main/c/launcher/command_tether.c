// All that containerd passes on of a caller's departure is the end of stdin, which is also how input ends. So Sandglass's
// clients open a stdin that carries nothing and means that they are there: the tether. A command that needs its own stdin,
// or a terminal, gets its tether from a second exec, which runs nothing in the guest.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "command.h"

enum { MEETING_PATIENCE_SECONDS = 30, POLL_MICROS = 2000 };

// Returns what follows the prefix, or NULL.
static const char *after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

// The token becomes part of a path.
static const char *after_token(const char *text, const char *prefix, const char *suffix, char *token) {
  const char *start = after(text, prefix);
  if (!start || strspn(start, "0123456789abcdef") != TOKEN_LENGTH) return NULL;
  memcpy(token, start, TOKEN_LENGTH);
  return after(start + TOKEN_LENGTH, suffix);
}

// Takes the first word out of the file, if that word is meant for the launcher.
void tether_take(struct tether *tether, const char *process_file) {
  static char process[PROCESS_MAX];
  *tether = (struct tether){.kind = NO_TETHER};
  if (read_file(process_file, process, sizeof process) < 0) fail("cannot read %s: %m", process_file);
  char *word = (char *)json_after(process, "\"args\":[");
  const char *rest;
  if (!word) return;
  if ((rest = after(word, "\"sandglass:tethered\",")))
    tether->kind = TETHER_ON_STDIN;
  else if ((rest = after_token(word, "\"sandglass:tethered:", "\",", tether->token)))
    tether->kind = TETHER_APART;
  else if ((rest = after_token(word, "\"sandglass:tether:", "\"", tether->token)))
    tether->kind = TETHER_ITSELF;
  else if ((rest = after(word, "\"sandglass:session\"")) && *rest == ']')
    tether->kind = TETHER_OF_SESSION;
  else
    return;

  memset(word, ' ', rest - word);
  int file = open(process_file, O_WRONLY | O_CLOEXEC);
  if (file < 0 || pwrite(file, word, rest - word, word - process) != rest - word) fail("cannot write %s: %m", process_file);
  close(file);
}

// Throws away what can be read at once.
bool has_ended(int input) {
  static char ignored[FRAME_MAX];
  ssize_t count = read(input, ignored, sizeof ignored);
  return count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
}

// The address is relative, because a bundle's path is longer than one may be.
static int open_socket(const struct call *call, const struct tether *tether, struct sockaddr_un *address) {
  *address = (struct sockaddr_un){.sun_family = AF_UNIX};
  snprintf(address->sun_path, sizeof address->sun_path, "tether.%s", tether->token);
  if (chdir(call->bundle) != 0) fail("cannot enter %s: %m", call->bundle);
  int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) fail("cannot open a socket: %m");
  return descriptor;
}

// Returns the line whose end is the caller's departure, or -1 if there is no such line.
int tether_connect(const struct call *call, const struct tether *tether) {
  if (tether->kind == NO_TETHER) return -1;
  if (tether->kind == TETHER_ON_STDIN) {
    int line = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (line < 0 || !freopen("/dev/null", "r", stdin)) fail("cannot take the command's stdin: %m");
    return line;
  }
  struct sockaddr_un address;
  int line = open_socket(call, tether, &address);
  long long deadline = nanos(CLOCK_MONOTONIC) + MEETING_PATIENCE_SECONDS * 1000000000LL;
  for (; connect(line, (struct sockaddr *)&address, sizeof address) != 0; usleep(POLL_MICROS))
    if (nanos(CLOCK_MONOTONIC) > deadline) fail("the client's second connection has not arrived, so the command was not run");
  return line;
}

static _Noreturn void hold(int listener, const char *name) {
  struct pollfd meeting[] = {{listener, POLLIN, 0}, {STDIN_FILENO, 0, 0}};
  poll(meeting, 2, MEETING_PATIENCE_SECONDS * 1000);
  int line = meeting[0].revents ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
  unlink(name);
  close(listener);
  if (line < 0 || write(STDOUT_FILENO, "\n", 1) != 1) _exit(1);

  struct pollfd ends[] = {{STDIN_FILENO, POLLIN, 0}, {line, POLLIN, 0}};
  for (;;) {
    if (poll(ends, 2, -1) < 0) continue;
    if ((ends[0].revents && has_ended(STDIN_FILENO)) || (ends[1].revents & ~POLLIN)) _exit(0);
    if (ends[1].revents) {
      // The command has ended, and the shim must see this exec end too. A child holds on while the output is being read.
      if (fork() > 0) _exit(0);
      ends[1].events = 0;
    }
  }
}

// Starts the process that holds a line to the keeper for as long as its own stdin is open. It writes a byte once they have met.
pid_t tether_offer(const struct call *call, const struct tether *tether) {
  struct sockaddr_un address;
  int listener = open_socket(call, tether, &address);
  if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 || listen(listener, 1) != 0)
    fail("cannot listen in %s: %m", call->bundle);
  pid_t holder = fork();
  if (holder == 0) hold(listener, address.sun_path);
  close(listener);
  return holder;
}

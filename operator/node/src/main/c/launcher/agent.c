// Talks to the agent: lines of text go out, and "ok" or "error CAUSE" comes back. LauncherCall.java is the other side.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "launcher.h"

enum { TRIES_PER_SECOND = 10, ANSWER_SECONDS = 100 };  // the kubelet gives a call two minutes
static const char HUNG_UP[] = "the node agent stopped before it answered";

// Returns -1 if no agent listens within that time.
int agent_connect(int patience_seconds) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  int length = snprintf(address.sun_path, sizeof address.sun_path, "%s/agent.sock", run_folder());
  if (length >= (int)sizeof address.sun_path) fail("the path of the agent's socket is too long");
  for (int tries_left = patience_seconds * TRIES_PER_SECOND;; tries_left--) {
    int agent = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (agent < 0) fail("cannot open a socket: %m");
    struct timeval timeout = {.tv_sec = ANSWER_SECONDS};
    setsockopt(agent, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(agent, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    if (connect(agent, (struct sockaddr *)&address, sizeof address) == 0) return agent;
    close(agent);
    if (tries_left == 0) return -1;
    usleep(1000000 / TRIES_PER_SECOND);
  }
}

static __attribute__((format(printf, 2, 0))) bool send_text(int agent, const char *form, va_list arguments) {
  char text[3 * PATH_MAX];
  int length = vsnprintf(text, sizeof text, form, arguments);
  return length < (int)sizeof text && send(agent, text, length, MSG_NOSIGNAL) == length;
}

bool agent_tell(int agent, const char *form, ...) {
  va_list arguments;
  va_start(arguments, form);
  bool sent = send_text(agent, form, arguments);
  va_end(arguments);
  return sent;
}

bool agent_answer(int agent, char problem[MESSAGE_MAX]) {
  static const char ERROR[] = "error ";
  char line[MESSAGE_MAX];
  size_t length = 0;
  char next = '\0';
  while (length < sizeof line - 1 && read(agent, &next, 1) == 1 && next != '\n') line[length++] = next;
  line[length] = '\0';
  if (next == '\n' && strcmp(line, "ok") == 0) return true;
  bool has_cause = strncmp(line, ERROR, sizeof ERROR - 1) == 0;
  strcpy(problem, has_cause ? line + sizeof ERROR - 1 : HUNG_UP);
  return false;
}

bool agent_hung_up(const char *problem) { return strcmp(problem, HUNG_UP) == 0; }

bool agent_ask(int agent, char problem[MESSAGE_MAX], const char *form, ...) {
  va_list arguments;
  va_start(arguments, form);
  send_text(agent, form, arguments);  // after a failed send there is no answer either, which names the problem
  va_end(arguments);
  return agent_answer(agent, problem);
}

// Tells the agent something about the sandbox, if it is there. The next one looks for itself.
void agent_notify(const struct call *call, const char *verb) {
  char problem[MESSAGE_MAX];
  int agent = agent_connect(0);
  if (agent < 0) return;
  agent_ask(agent, problem, "%s\n%s\n", verb, call->sandbox);
  close(agent);
}

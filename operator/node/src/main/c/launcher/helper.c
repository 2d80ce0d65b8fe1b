// Runs the guest's helper in a sandbox's containers, as root, whatever their images, users and capabilities.
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "launcher.h"

enum { PROGRAM_DESCRIPTOR = 3, SPARE_DESCRIPTORS = 10, PATIENCE_SECONDS = 10, POLL_MICROS = 2000 };

// runsc names a state file CONTAINER_sandbox:SANDBOX.state, and the sandbox has one of its own.
void containers_find(const struct call *call, struct containers *containers) {
  char pattern[PATH_MAX];
  glob_t found;
  containers->count = 0;
  path_of(pattern, "%s/*_sandbox:%s.state", call->root, call->sandbox);
  size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
  for (size_t i = 0; i < count && containers->count < CONTAINERS_MAX; i++) {
    const char *name = basename(found.gl_pathv[i]);
    char *id = containers->ids[containers->count];
    snprintf(id, ID_MAX + 1, "%.*s", (int)(strlen(name) - strlen("_sandbox:.state") - strlen(call->sandbox)), name);
    if (strcmp(id, call->sandbox) != 0) containers->count++;
  }
  globfree(&found);
}

static int open_program(void) {
  char launcher[PATH_MAX] = "", path[PATH_MAX];
  if (readlink("/proc/self/exe", launcher, sizeof launcher - 1) < 0) fail("cannot find the launcher's folder: %m");
  path_of(path, "%s/sandglass-guest", dirname(launcher));
  return open(path, O_RDONLY | O_CLOEXEC);
}

// The bare system call, because gcc's analyzer takes the result of dup2 for a leaked descriptor.
static void move_descriptor(int from, int to) {
  long spare = syscall(SYS_fcntl, from, F_DUPFD_CLOEXEC, SPARE_DESCRIPTORS);
  if (spare < 0 || syscall(SYS_dup3, spare, to, 0) < 0) _exit(1);
}

static _Noreturn void become_helper(const struct call *call, const struct plan *plan, const char *id,
                                    char *const *arguments, int line) {
  // Without HOME, runsc would read the guest's /etc/passwd, which can be anything.
  char *command[ARGUMENTS_MAX] = {"exec", "--exec-fd=3", "--user=0:0", "--cwd=/", "--env=HOME=/", "--cap=CAP_KILL",
                                  "--cap=CAP_SYS_PTRACE", "--cap=CAP_DAC_OVERRIDE", (char *)id, "sandglass-guest"};
  int count = 0;
  while (command[count]) count++;
  while (*arguments) command[count++] = *arguments++;
  release_stdio();
  move_descriptor(line, STDIN_FILENO);
  move_descriptor(line, STDOUT_FILENO);
  move_descriptor(open_program(), PROGRAM_DESCRIPTOR);
  runsc_become(call, plan, command);
}

struct helper helper_start(const struct call *call, const struct plan *plan, const char *id, char *const *arguments) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail("cannot open a socket: %m");
  pid_t child = fork_or_fail();
  if (child == 0) become_helper(call, plan, id, arguments, ends[1]);
  close(ends[1]);
  return (struct helper){.runsc = child, .line = ends[0], .end = nanos(CLOCK_MONOTONIC) + PATIENCE_SECONDS * 1000000000LL};
}

// What it has written, which is nothing once its time is up.
void helper_read(struct helper helper, char *text, size_t size) {
  long long millis = (helper.end - nanos(CLOCK_MONOTONIC)) / 1000000;
  poll(&(struct pollfd){.fd = helper.line, .events = POLLIN}, 1, millis > 0 ? (int)millis : 0);
  ssize_t count = recv(helper.line, text, size - 1, MSG_DONTWAIT);
  text[count > 0 ? count : 0] = '\0';
}

// Returns the helper's exit code. One that is stuck, as in a sandbox that has been paused meanwhile, is left behind.
int helper_finish(struct helper helper) {
  shutdown(helper.line, SHUT_WR);
  siginfo_t ended = {0};
  while (waitid(P_PID, helper.runsc, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0) {
    if (nanos(CLOCK_MONOTONIC) > helper.end) kill(helper.runsc, SIGKILL);
    usleep(POLL_MICROS);
  }
  int code = exit_code_of(helper.runsc);
  close(helper.line);
  return code;
}

int helper_run(const struct call *call, const struct plan *plan, const char *id, char *const *arguments) {
  return helper_finish(helper_start(call, plan, id, arguments));
}

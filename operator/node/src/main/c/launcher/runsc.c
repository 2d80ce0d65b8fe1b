// Runs the sandbox's engine, with the shim's flags and the plan's.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "launcher.h"

void runsc_become(const struct call *call, const struct plan *plan, char *const *command) {
  const char *argv[1 + PLAN_FLAGS_MAX + 2 * ARGUMENTS_MAX + 1];
  int count = 0;
  argv[count++] = plan->runsc;
  for (int i = 0; i < plan->flag_count; i++) argv[count++] = plan->flags[i];
  for (int i = 0; i < call->global_count; i++) argv[count++] = call->globals[i];
  while (*command) argv[count++] = *command++;
  argv[count] = NULL;
  execv(plan->runsc, (char *const *)argv);
  fail("cannot run %s: %m", plan->runsc);
}

pid_t fork_or_fail(void) {
  pid_t child = fork();
  if (child < 0) fail("cannot start runsc: %m");
  return child;
}

pid_t runsc_spawn(const struct call *call, const struct plan *plan, char *const *command) {
  pid_t child = fork_or_fail();
  if (child == 0) runsc_become(call, plan, command);
  return child;
}

int runsc_run(const struct call *call, const struct plan *plan, char *const *command) {
  return exit_code_of(runsc_spawn(call, plan, command));
}

// Returns the exit code, and the start of what runsc printed on either stream.
int runsc_capture(const struct call *call, const struct plan *plan, char *const *command, char *output, size_t size) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail("cannot open a pipe: %m");
  pid_t child = fork_or_fail();
  if (child == 0) {
    // The bare system call, because gcc's analyzer takes the result of dup2 for a leaked descriptor even when it is a standard one.
    if (syscall(SYS_dup3, ends[1], STDOUT_FILENO, 0) < 0 || syscall(SYS_dup3, ends[1], STDERR_FILENO, 0) < 0)
      fail("cannot redirect runsc: %m");
    runsc_become(call, plan, command);
  }
  close(ends[1]);
  read_all(ends[0], output, size);
  close(ends[0]);
  return exit_code_of(child);
}

// "created", "running", "paused" or "stopped"; false if runsc knows no such container.
bool runsc_status(const struct call *call, const struct plan *plan, const char *id, char *status, size_t size) {
  static const char KEY[] = "\"status\": \"";
  char state[MESSAGE_MAX];
  if (runsc_capture(call, plan, (char *[]){"state", (char *)id, NULL}, state, sizeof state) != 0) return false;
  const char *value = strstr(state, KEY);
  if (!value) return false;
  value += sizeof KEY - 1;
  snprintf(status, size, "%.*s", (int)strcspn(value, "\""), value);
  return true;
}

// Starts a pod's containers from a snapshot. Restores.java is the other side.
//
// Memory needs no agent once the sandbox is created: each container is restored in place of its first start, and the
// guest goes on when the last one is back. Files are put into each container by the agent, at every start.
//
// Files in the sandbox's folder hold the state:
//   restored.ID     that container's memory is back
//   restore-error   runsc's log of a restore that has failed for good
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "launcher.h"

enum { AGENT_PATIENCE_SECONDS = 90, LOG_MAX = 8192 };

// Outlasts a restart of the agent, since a container that fails to start is not always tried again.
static bool ask_about_container(const struct call *call, const char *verb, char problem[MESSAGE_MAX]) {
  snprintf(problem, MESSAGE_MAX, "the node agent is not running, so the snapshot's files cannot be restored");
  for (long long end = nanos(CLOCK_MONOTONIC) + AGENT_PATIENCE_SECONDS * 1000000000LL; nanos(CLOCK_MONOTONIC) < end;) {
    int agent = agent_connect(1);
    if (agent < 0) continue;
    bool done = agent_ask(agent, problem, "%s\n%s\n%s\n%s\n", verb, call->sandbox, call->id, call->bundle);
    close(agent);
    if (done || !agent_hung_up(problem)) return done;
    sleep(1);
  }
  return false;
}

void restore_prepare(const struct call *call, const struct plan *plan) {
  char problem[MESSAGE_MAX];
  if (plan->restores_files && !ask_about_container(call, "prepare", problem)) fail("%s", problem);
}

// The start is not over before the files are in place, or probes, hooks and commands would see a part of them.
bool restore_files(const struct call *call, const struct plan *plan) {
  char problem[MESSAGE_MAX], output[MESSAGE_MAX];
  if (!plan->restores_files || ask_about_container(call, "fill", problem)) return true;
  runsc_capture(call, plan, (char *[]){"kill", "--all", (char *)call->id, "KILL", NULL}, output, sizeof output);
  log_error(problem);
  return false;
}

bool restore_is_unfinished(const struct call *call, const struct plan *plan) {
  char pattern[PATH_MAX];
  path_of(pattern, "%s/restored.*", call->folder);
  return plan->checkpoint && (long long)count_files(pattern) < plan->checkpoint_size;
}

// A half-restored sandbox can neither run nor be signalled.
void restore_abandon(const struct plan *plan) {
  if (sentry_is_alive(plan)) kill(plan->sentry, SIGKILL);
}

// The pod hears of the cause before it hears of its container's end, if the agent is there to tell it.
static void record_failure(const struct call *call) {
  char path[PATH_MAX], log[LOG_MAX] = "", problem[MESSAGE_MAX];
  read_file(call->log, log, sizeof log);
  path_of(path, "%s/restore-error", call->folder);
  FILE *error = fopen(path, "we");
  if (error) {
    fputs(log, error);
    fclose(error);
  }
  int agent = agent_connect(0);
  if (agent < 0) return;
  agent_ask(agent, problem, "failed\n%s\n", call->sandbox);
  close(agent);
}

int start_or_restore(const struct call *call, const struct plan *plan) {
  char *id = (char *)call->id, marker[PATH_MAX];
  if (!restore_is_unfinished(call, plan)) return runsc_run(call, plan, (char *[]){"start", id, NULL});

  char *restore[] = {"restore", "--detach", "--bundle", (char *)call->bundle, "--image-path", (char *)plan->checkpoint,
                     id, NULL};
  path_of(marker, "%s/restored.%s", call->folder, id);
  if (runsc_run(call, plan, restore) == 0 && write_number(marker, O_CREAT, 1)) return 0;
  record_failure(call);
  restore_abandon(plan);
  return 1;
}

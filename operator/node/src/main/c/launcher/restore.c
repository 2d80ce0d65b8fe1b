// Starts a pod's containers from a snapshot. Restores.java is the other side.
//
// Memory needs no agent once the sandbox is created: each container is restored in place of its first start, and the
// guest goes on when the last one is back. Files are put into each container by the agent, at every start.
//
// Files in the sandbox's folder hold the state:
//   attempted.ID          runsc has been asked for that app container's memory, which it gives only once
//   restored.ID           that container's memory is back, and containerd knows of its start
//   filling.ID            that container is waiting for its files
//   signalled.ID          that container was signalled before its start was over
//   restore-error         runsc's log of a restore that has failed for good
//   restore-interrupted   containerd gave up on a container before the memory was back; it holds the call that told
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "launcher.h"

enum { AGENT_PATIENCE_SECONDS = 90, START_SECONDS = 80, LOG_MAX = 8192 };

// Tests shorten a wait through the environment.
static int seconds_from(const char *variable, int usual) {
  const char *chosen = getenv(variable);
  return chosen ? atoi(chosen) : usual;
}

// Outlasts a restart of the agent, since a container that fails to start is not always tried again. For a long call the
// patience counts from when the agent went, however long it had been at work.
static bool ask_about_container(const struct call *call, const char *verb, bool is_long, char problem[MESSAGE_MAX]) {
  snprintf(problem, MESSAGE_MAX, "the node agent is not running, so the snapshot's files cannot be restored");
  int patience = seconds_from("SANDGLASS_AGENT_SECONDS", AGENT_PATIENCE_SECONDS);
  long long end = nanos(CLOCK_MONOTONIC) + patience * 1000000000LL;
  for (int agent; (agent = agent_connect(patience)) >= 0; sleep(1)) {
    if (is_long) setsockopt(agent, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0}, sizeof(struct timeval));
    bool done = agent_ask(agent, problem, "%s\n%s\n%s\n%s\n", verb, call->sandbox, call->id, call->bundle);
    close(agent);
    if (done || !agent_hung_up(problem) || (!is_long && nanos(CLOCK_MONOTONIC) > end)) return done;
  }
  return false;
}

void restore_prepare(const struct call *call, const struct plan *plan) {
  char problem[MESSAGE_MAX];
  if (plan->restores_files && !ask_about_container(call, "prepare", false, problem)) fail("%s", problem);
}

// A start is not over before the files are in place, or probes and hooks would see a part of them. But the kubelet fails
// one that takes two minutes. So a longer one returns, while the container's command waits on at its gate. The agent's
// report, and not the pod's status, tells the controller when the files are there.
bool restore_outlasts_start(const struct call *call, int stand_in) {
  int seconds = seconds_from("SANDGLASS_START_SECONDS", START_SECONDS);
  while (poll(&(struct pollfd){.fd = stand_in, .events = POLLIN}, 1, 1000) == 0)
    if (--seconds <= 0 && sandbox_has(call, "filling.ID")) return true;
  return false;
}

bool restore_files(const struct call *call, const struct plan *plan) {
  char problem[MESSAGE_MAX], output[MESSAGE_MAX], marker[PATH_MAX];
  if (!plan->restores_files) return true;
  sandbox_path(marker, call, "filling.ID");
  write_number(marker, O_CREAT, 1);
  bool filled = ask_about_container(call, "fill", true, problem);
  unlink(marker);
  if (filled) return true;
  runsc_capture(call, plan, (char *[]){"kill", "--all", (char *)call->id, "KILL", NULL}, output, sizeof output);
  log_error(problem);
  return false;
}

// A container that is signalled while it starts may end before it has its files, which says nothing against the snapshot.
void restore_note_signal(const struct call *call, const struct plan *plan) {
  char marker[PATH_MAX];
  sandbox_path(marker, call, "signalled.ID");
  if (plan->restores_files && sandbox_has(call, "hold.ID")) write_number(marker, O_CREAT, 1);
}

bool restore_holds_commands(const struct call *call, const struct plan *plan) {
  return sandbox_has(call, "filling.ID") || restore_is_unfinished(call, plan);
}

bool restore_is_unfinished(const struct call *call, const struct plan *plan) {
  return plan->checkpoint && (long long)sandbox_count(call, "restored.*") < plan->checkpoint_size;
}

bool restore_ends_with_this_start(const struct call *call, const struct plan *plan) {
  return plan->checkpoint && (long long)sandbox_count(call, "restored.*") == plan->checkpoint_size - 1;
}

// The first cause stands. The pod hears of it before it hears of its container's end, if the agent is there to tell it.
static void record_end(const struct call *call, const char *kind, const char *text) {
  char path[PATH_MAX];
  if (sandbox_count(call, "restore-*") > 0) return;
  path_of(path, "%s/restore-%s", call->folder, kind);
  FILE *file = fopen(path, "we");
  if (file) {
    fputs(text, file);
    fclose(file);
  }
  agent_notify(call, "failed");
}

// A half-restored sandbox can neither run nor be signalled.
static void abandon(const struct plan *plan) {
  if (sentry_is_alive(plan)) kill(plan->sentry, SIGKILL);
}

// The kubelet replaces a sandbox that has no containers yet by itself. With one, it takes a new pod.
void restore_interrupt(const struct call *call, const struct plan *plan) {
  if (!call_is_for_sandbox(call) || sandbox_count(call, "attempted.*") > 0)
    record_end(call, "interrupted", call->command[0]);
  abandon(plan);
}

// After its own restart, containerd deletes without a signal a container whose shim or processes it cannot find.
void restore_note_deletion(const struct call *call, const struct plan *plan) {
  bool takes_memory_along = call_is_for_sandbox(call) || sandbox_has(call, "attempted.ID");
  if (takes_memory_along && restore_is_unfinished(call, plan)) restore_interrupt(call, plan);
}

// The kubelet starts one container at a time. So if an earlier attempt is still open, containerd has given that one up.
// It need not have said so: if it dies between removing a container's FIFOs and killing it, it can never load that
// container again. The sandbox's own container is among the restored ones and not among the attempts.
static bool begin_attempt(const struct call *call, const struct plan *plan) {
  if (call_is_for_sandbox(call)) return true;
  if (sandbox_count(call, "attempted.*") >= sandbox_count(call, "restored.*")) {
    restore_interrupt(call, plan);
    log_error("the restore of this sandbox's memory was cut short, and must begin again in a new pod");
    return false;
  }
  sandbox_mark(call, "attempted.ID", true);
  return true;
}

int start_or_restore(const struct call *call, const struct plan *plan) {
  char *id = (char *)call->id, log[LOG_MAX] = "";
  if (!restore_is_unfinished(call, plan)) return runsc_run(call, plan, (char *[]){"start", id, NULL});
  if (!begin_attempt(call, plan)) return 1;

  char *restore[] = {"restore", "--detach", "--bundle", (char *)call->bundle, "--image-path", (char *)plan->checkpoint,
                     id, NULL};
  if (runsc_run(call, plan, restore) == 0) {
    if (restore_ends_with_this_start(call, plan)) sandbox_thaw_after_restore(call, plan);
    return 0;
  }
  read_file(call->log, log, sizeof log);
  record_end(call, "error", log);
  abandon(plan);
  return 1;
}

// The last step of a `start`, which the shim kills if containerd dies. containerd then replaces the container, and if the
// restore counted as finished, the new one would start from the bare image.
void restore_confirm(const struct call *call, const struct plan *plan) {
  if (restore_is_unfinished(call, plan)) sandbox_mark(call, "restored.ID", true);
}

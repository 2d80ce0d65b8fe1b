// Stops a guest's processes with SIGSTOP while its kernel runs for a capture. The file `halted` in the sandbox's folder
// lists the containers that are still due a SIGCONT.
#include <string.h>

#include "launcher.h"

static void read_list(const struct call *call, char ids[PLAN_MAX]) {
  char path[PATH_MAX];
  sandbox_path(path, call, "halted");
  if (read_file(path, ids, PLAN_MAX) < 0) fail("cannot read %s: %m", path);
}

static void write_list(const struct call *call, char **ids) {
  char path[PATH_MAX];
  sandbox_path(path, call, "halted");
  replace_file(path, ids, "\n");
}

// A container that has ended refuses the signal, and needs none.
static void signal_listed(const struct call *call, const struct plan *plan, char *signal) {
  char ids[PLAN_MAX], output[MESSAGE_MAX], *rest = ids;
  read_list(call, ids);
  for (char *id; (id = strsep(&rest, "\n")) && *id;)
    runsc_capture(call, plan, (char *[]){"kill", "--all", id, signal, NULL}, output, sizeof output);
}

// While the sandbox is paused, so that all stop at one moment.
void halt_begin(const struct call *call, const struct plan *plan, char **ids) {
  write_list(call, ids);
  signal_listed(call, plan, "STOP");
}

// In a container where the guest had stopped processes itself, only the helper can tell them from the others. It needs a
// running kernel, so those others run until the pause that follows.
void halt_continue_picked(const struct call *call, const struct plan *plan) {
  char status[16], ids[PLAN_MAX], *rest = ids, *left[PLAN_MAX / 2 + 1];
  if (!runsc_status(call, plan, call->sandbox, status, sizeof status) || strcmp(status, "running") != 0) return;
  read_list(call, ids);
  int count = 0;
  for (char *id; (id = strsep(&rest, "\n")) && *id;)
    if (helper_run(call, plan, id, (char *[]){"continue-picked", NULL}) != 0) left[count++] = id;
  left[count] = NULL;
  write_list(call, left);
}

// While the sandbox is paused, so that none runs before the resume.
void halt_end(const struct call *call, const struct plan *plan) {
  signal_listed(call, plan, "CONT");
  sandbox_mark(call, "halted", false);
}

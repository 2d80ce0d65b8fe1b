// Ends a command and its descendants, from the node, so that the image needs no program for it. They get SIGTERM, and SIGKILL
// if they are still there a little later. A daemon that has left both its parent and its process group is spared.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "command.h"

enum { GRACE_SECONDS = 2, POLL_MICROS = 100000, STOP_ROUNDS_MAX = 50, PROCESSES_MAX = 1 << 16, TABLE_MAX = 8 << 20 };

struct process {
  pid_t pid, parent;
  pid_t target;
};

// A target is a process group. With a gVisor that neither lists nor signals groups, such as 20240729, it is one process.
struct family {
  const struct call *call;
  const struct plan *plan;
  bool by_group;
  int count;
  pid_t targets[PROCESSES_MAX];  // parents come before their children
  int process_count;
  struct process processes[PROCESSES_MAX];  // the container's, in the order of their numbers
};

static bool list_processes(struct family *family) {
  static char table[TABLE_MAX];
  char *words[] = {"ps", (char *)family->call->id, NULL};
  if (runsc_capture(family->call, family->plan, words, table, sizeof table) != 0) return false;
  char *rest = table;
  family->by_group = strstr(strsep(&rest, "\n"), "PGID");
  family->process_count = 0;
  for (char *row; (row = strsep(&rest, "\n")) && family->process_count < PROCESSES_MAX;) {
    struct process *process = &family->processes[family->process_count];
    if (sscanf(row, "%*u %d %d %d", &process->pid, &process->parent, &process->target) != 3) continue;
    if (!family->by_group) process->target = process->pid;
    // To runsc, the target 0 is the container's first process.
    if (process->target > 0) family->process_count++;
  }
  return true;
}

static bool is_target(const struct family *family, pid_t target) {
  for (int i = 0; i < family->count; i++)
    if (family->targets[i] == target) return true;
  return false;
}

static void forget_ended(struct family *family) {
  int kept = 0;
  for (int i = 0; i < family->count; i++) {
    int at = 0;
    while (at < family->process_count && family->processes[at].target != family->targets[i]) at++;
    if (at < family->process_count) family->targets[kept++] = family->targets[i];
  }
  family->count = kept;
}

static int by_pid(const void *pid, const void *process) {
  pid_t wanted = *(const pid_t *)pid, found = ((const struct process *)process)->pid;
  return (wanted > found) - (wanted < found);
}

// Returns how many targets are new. They are the last.
static int look(struct family *family) {
  if (!list_processes(family)) return 0;
  forget_ended(family);
  int known = family->count;
  for (int before = -1; before != family->count;) {
    before = family->count;
    for (int i = 0; i < family->process_count && family->count < PROCESSES_MAX; i++) {
      const struct process *child = &family->processes[i];
      const struct process *parent = bsearch(&child->parent, family->processes, family->process_count, sizeof *child, by_pid);
      if (parent && is_target(family, parent->target) && !is_target(family, child->target))
        family->targets[family->count++] = child->target;
    }
  }
  return family->count - known;
}

// A target that has just ended refuses the signal, and needs none.
static void signal_from(const struct family *family, int first, char *signal) {
  for (int i = first; i < family->count; i++) {
    char option[32], output[MESSAGE_MAX];
    snprintf(option, sizeof option, "--%s=%d", family->by_group ? "pgid" : "pid", family->targets[i]);
    char *words[] = {"kill", option, (char *)family->call->id, signal, NULL};
    runsc_capture(family->call, family->plan, words, output, sizeof output);
  }
}

// A child that is born as its parent dies could no longer be told from the container's other processes. The price is that
// gVisor 20240729 sends SIGHUP to a process group in which one member exits while another is stopped.
static void stop_all(struct family *family) {
  while (sandbox_is_being_captured(family->call)) usleep(POLL_MICROS);  // a signal would spoil it
  look(family);
  int fresh = family->count;
  for (int round = 0; fresh > 0 && round < STOP_ROUNDS_MAX; round++) {
    signal_from(family, family->count - fresh, "STOP");
    fresh = look(family);
  }
}

// gVisor makes each command the leader of a process group.
void end_command(const struct call *call, const struct plan *plan, pid_t command) {
  static struct family family;
  family.call = call;
  family.plan = plan;
  family.targets[family.count++] = command;
  stop_all(&family);
  signal_from(&family, 0, "TERM");
  signal_from(&family, 0, "CONT");
  long long deadline = nanos(CLOCK_MONOTONIC) + GRACE_SECONDS * 1000000000LL;
  for (look(&family); family.count > 0 && nanos(CLOCK_MONOTONIC) < deadline; look(&family)) usleep(POLL_MICROS);
  if (family.count == 0) return;
  stop_all(&family);
  signal_from(&family, 0, "KILL");
}

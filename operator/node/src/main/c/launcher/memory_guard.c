// To the node, a sandbox is one program, so its OOM killer ends all of it, and gVisor has none of its own. A guard process
// watches each pod that has a memory limit. Just below the limit it kills the guest's largest process instead.
//
// Finding that process takes some 50 ms, in which it goes on growing, and a signal does not end a system call that is
// filling memory. So the guard raises the limit meanwhile, by the bytes in the file `memory-loan` in the sandbox's folder.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "pod_memory.h"

enum { MIB = 1 << 20, MARGIN = 12 * MIB, SLACK = 4 * MIB, FASTEST_GROWTH_PER_MILLI = 2 * MIB, MOST_URGENT = -20 };
enum { IDLE_MILLIS = 5000, POLL_MILLIS = 20, LOAN_SECONDS = 15, POLLS_AFTER_A_KILL = 10 };

struct guard {
  const struct call *call;
  const struct plan *plan;
  struct pod_memory pod;
  long long loan;
  int sentry;  // a descriptor that is ready once the sentry has ended; -1 before Linux 5.3
};

static void wait_for(const struct guard *guard, long long millis) {
  struct pollfd events[] = {{.fd = guard->sentry, .events = POLLIN}, guard->pod.alarm};
  poll(events, 2, millis < 1 ? 1 : millis > IDLE_MILLIS ? IDLE_MILLIS : (int)millis);
}

// Each container has process numbers of its own, so a helper in each offers its largest. A container's first process is
// spared: the container would end without containerd learning why.
static bool kill_largest(const struct guard *guard) {
  struct containers containers;
  struct helper helpers[CONTAINERS_MAX];
  long long largest = 0;
  int chosen = -1;
  containers_find(guard->call, &containers);
  for (int i = 0; i < containers.count; i++)
    helpers[i] = helper_start(guard->call, guard->plan, containers.ids[i], (char *[]){"offer-largest", NULL});
  for (int i = 0; i < containers.count; i++) {
    char offer[64] = "", *number;
    long long size = recv(helpers[i].line, offer, sizeof offer - 1, 0) > 0 ? strtoll(offer, &number, 10) : 0;
    if (size <= largest) continue;
    largest = size;
    chosen = atoi(number) == 1 ? -1 : i;
  }
  if (chosen >= 0) send(helpers[chosen].line, "k", 1, MSG_NOSIGNAL);
  for (int i = 0; i < containers.count; i++) helper_finish(helpers[i]);
  return chosen >= 0;
}

static bool guest_runs(const struct guard *guard) {
  return !sandbox_has(guard->call, "paused") && !sandbox_is_being_captured(guard->call) &&
         !restore_is_unfinished(guard->call, guard->plan);
}

// gVisor gives a dead process's memory back in the background.
static void await_release(const struct guard *guard, long long line) {
  long long least = LLONG_MAX;
  for (int polls = 0; polls < POLLS_AFTER_A_KILL; polls++, wait_for(guard, POLL_MILLIS)) {
    long long held = pod_memory_held(&guard->pod);
    if (held < line) return;
    if (held >= least - MIB) continue;
    least = held;
    polls = 0;
  }
}

// False if the pod is still above the line, because nothing can be killed or the time is up.
static bool make_room(const struct guard *guard, long long line) {
  long long end = nanos(CLOCK_MONOTONIC) + LOAN_SECONDS * 1000000000LL;
  while (pod_memory_held(&guard->pod) >= line) {
    if (nanos(CLOCK_MONOTONIC) > end) return false;
    if (guest_runs(guard) && !kill_largest(guard)) return false;
    await_release(guard, line);
  }
  return true;
}

// Leaves the killing to the node, so that the containers end as OOMKilled: a child fills the pod up to its limit.
static void exhaust(const struct guard *guard) {
  pid_t filler = fork();
  if (filler == 0) {
    join_cgroups_of(guard->plan->sentry, getpid());
    while (sentry_is_alive(guard->plan))
      if (mmap(NULL, MIB, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED) break;
    _exit(0);
  }
  if (filler > 0) exit_code_of(filler);
  if (sentry_is_alive(guard->plan)) kill(guard->plan->sentry, SIGKILL);
}

// A limit that has changed meanwhile is the kubelet's, from a resize.
static void end_loan(const struct guard *guard, long long limit, long long raised) {
  if (pod_memory_limit(&guard->pod) != raised || pod_memory_set_limit(&guard->pod, limit)) return;
  pod_memory_set_limit(&guard->pod, pod_memory_usage(&guard->pod) + MARGIN);
  exhaust(guard);
  while (!pod_memory_set_limit(&guard->pod, limit) && pod_memory_limit(&guard->pod) > 0) sleep(1);
}

// Never more than half of what the node has to spare, or the loan could cost another pod its life.
static long long affordable_loan(const struct guard *guard) {
  char meminfo[MESSAGE_MAX * 2];
  const char *line = read_file("/proc/meminfo", meminfo, sizeof meminfo) < 0 ? NULL : strstr(meminfo, "MemAvailable:");
  long long spare = line ? strtoll(line + strlen("MemAvailable:"), NULL, 10) * 1024 / 2 : 0;
  return (spare < guard->loan ? spare : guard->loan) / MIB * MIB;
}

static void rescue(struct guard *guard, long long limit, long long line) {
  long long raised = limit + affordable_loan(guard);
  pod_memory_set_limit(&guard->pod, raised);
  pod_memory_clear_alarm(&guard->pod);
  bool has_room = make_room(guard, line);
  end_loan(guard, limit, raised);
  if (!has_room) wait_for(guard, IDLE_MILLIS);
}

static void watch(struct guard *guard) {
  for (long long limit; sentry_is_alive(guard->plan) && (limit = pod_memory_limit(&guard->pod)) > 2 * MARGIN;) {
    pod_memory_set_alarm(&guard->pod, limit - MARGIN);
    long long line = limit - MARGIN - SLACK, room = line - pod_memory_held(&guard->pod);
    if (room <= 0)
      rescue(guard, limit, line);
    else
      wait_for(guard, pod_memory_alarm_is_spent(&guard->pod) ? (room + SLACK) / FASTEST_GROWTH_PER_MILLI : IDLE_MILLIS);
  }
  pod_memory_clear_alarm(&guard->pod);
}

// The guard stays in the shim's cgroup, where the pod's want of memory cannot hold it up.
void memory_guard_start(const struct call *call, const struct plan *plan) {
  struct guard guard = {.call = call, .plan = plan, .loan = sandbox_number(call, "memory-loan")};
  if (guard.loan <= 0 || !pod_memory_find(&guard.pod, plan->sentry) || !pod_memory_limit(&guard.pod) || fork() != 0) return;
  release_stdio();
  setsid();
  if (chdir("/") != 0) fail("cannot leave the bundle: %m");
  setpriority(PRIO_PROCESS, 0, MOST_URGENT);
  guard.sentry = (int)syscall(SYS_pidfd_open, plan->sentry, 0);
  watch(&guard);
  exit(0);
}

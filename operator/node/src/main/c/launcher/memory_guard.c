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

enum { MIB = 1 << 20, MARGIN = 12 * MIB, SLACK = 4 * MIB, LEAST_VICTIM = 8 * MIB, FASTEST_GROWTH_PER_MILLI = 2 * MIB };
enum { MOST_URGENT = -20 };
enum { IDLE_MILLIS = 5000, POLL_MILLIS = 20, LOAN_SECONDS = 15, POLLS_BEFORE_A_KILL = 20, POLLS_AFTER_A_KILL = 100 };

struct guard {
  const struct call *call;
  const struct plan *plan;
  struct pod_memory pod;
  long long loan;
  long long limit, raised;  // during a loan
  pid_t self;
  int sentry;  // a descriptor that is ready once the sentry has ended; -1 before Linux 5.3
};

static struct guard the_guard;

static void wait_for(struct guard *guard, long long millis) {
  struct pollfd events[] = {{.fd = guard->sentry, .events = POLLIN}, guard->pod.alarm};
  poll(events, 2, millis < 1 ? 1 : millis > IDLE_MILLIS ? IDLE_MILLIS : (int)millis);
  if (events[1].revents) guard->pod.rang_at = nanos(CLOCK_MONOTONIC);
}

// Returns at once if the pod is still growing.
static bool stays_above(const struct guard *guard, long long line) {
  long long first = pod_memory_held(&guard->pod), held = first;
  for (int polls = 0; polls < POLLS_BEFORE_A_KILL && held >= line && held < first + MIB; polls++) {
    usleep(POLL_MILLIS * 1000 / 4);
    held = pod_memory_held(&guard->pod);
  }
  return held >= line && held > first - MIB;
}

// Each container has process numbers of its own, so a helper in each offers its largest. A container's first process is
// spared: the container would end without containerd learning why. So is a small one, since the memory is then elsewhere.
static bool kill_largest(const struct guard *guard, long long line) {
  struct containers containers;
  struct helper helpers[CONTAINERS_MAX];
  long long largest = LEAST_VICTIM >> 10;
  int chosen = -1;
  containers_find(guard->call, &containers);
  for (int i = 0; i < containers.count; i++)
    helpers[i] = helper_start(guard->call, guard->plan, containers.ids[i], (char *[]){"offer-largest", NULL});
  for (int i = 0; i < containers.count; i++) {
    char offer[64], *number;
    helper_read(helpers[i], offer, sizeof offer);
    long long kibibytes = strtoll(offer, &number, 10);
    if (kibibytes <= largest) continue;
    largest = kibibytes;
    chosen = atoi(number) == 1 ? -1 : i;
  }
  // The culprit may have ended by itself meanwhile, and its memory be on its way back.
  bool kills = chosen >= 0 && stays_above(guard, line);
  if (kills) send(helpers[chosen].line, "k", 1, MSG_NOSIGNAL);
  for (int i = 0; i < containers.count; i++) helper_finish(helpers[i]);
  return chosen >= 0;
}

static bool guest_runs(const struct guard *guard) {
  return !sandbox_has(guard->call, "paused") && !sandbox_is_being_captured(guard->call) &&
         !restore_is_unfinished(guard->call, guard->plan);
}

// gVisor gives a dead process's memory back in the background. Another process may be growing as well.
static void await_release(struct guard *guard, long long line) {
  long long least = LLONG_MAX;
  for (int polls = 0; polls < POLLS_AFTER_A_KILL; polls++, wait_for(guard, POLL_MILLIS)) {
    long long held = pod_memory_held(&guard->pod);
    if (held < line || held - least > LEAST_VICTIM) return;
    if (held >= least - MIB) continue;
    least = held;
    polls = 0;
  }
}

// False if the pod is still above the line, because nothing can be killed or the time is up.
static bool make_room(struct guard *guard, long long line) {
  long long end = nanos(CLOCK_MONOTONIC) + LOAN_SECONDS * 1000000000LL;
  while (pod_memory_held(&guard->pod) >= line) {
    if (nanos(CLOCK_MONOTONIC) > end) return false;
    if (guest_runs(guard) && !kill_largest(guard, line)) return false;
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
static bool loan_is_open(const struct guard *guard) { return guard->raised && pod_memory_limit(&guard->pod) == guard->raised; }

static void end_loan(struct guard *guard) {
  long long end = nanos(CLOCK_MONOTONIC) + LOAN_SECONDS * 1000000000LL;
  while (loan_is_open(guard) && pod_memory_held(&guard->pod) < guard->limit && nanos(CLOCK_MONOTONIC) < end) {
    if (pod_memory_shrink(&guard->pod, guard->limit))
      guard->raised = 0;
    else
      usleep(POLL_MILLIS * 1000);
  }
  if (loan_is_open(guard) && !pod_memory_set_limit(&guard->pod, guard->limit)) {
    pod_memory_set_limit(&guard->pod, pod_memory_usage(&guard->pod) + MARGIN);
    exhaust(guard);
    while (!pod_memory_set_limit(&guard->pod, guard->limit) && pod_memory_limit(&guard->pod) > 0) sleep(1);
  }
  guard->raised = 0;
}

// Never more than half of what the node has to spare, or the loan could cost another pod its life.
static long long affordable_loan(const struct guard *guard) {
  char meminfo[MESSAGE_MAX * 2];
  const char *line = read_file("/proc/meminfo", meminfo, sizeof meminfo) < 0 ? NULL : strstr(meminfo, "MemAvailable:");
  long long spare = line ? strtoll(line + strlen("MemAvailable:"), NULL, 10) * 1024 / 2 : 0;
  return (spare < guard->loan ? spare : guard->loan) / MIB * MIB;
}

// A paused guest cannot grow, but its kernel can during a capture.
static bool rescue(struct guard *guard, long long limit, long long line) {
  bool rests = sandbox_has(guard->call, "paused") && !sandbox_is_being_captured(guard->call);
  if (!rests) {
    guard->limit = limit;
    guard->raised = limit + affordable_loan(guard);
    pod_memory_set_limit(&guard->pod, guard->raised);
  }
  pod_memory_clear_alarm(&guard->pod);
  bool has_room = !rests && make_room(guard, line);
  end_loan(guard);
  return has_room;
}

static void watch(struct guard *guard) {
  for (long long limit; sentry_is_alive(guard->plan) && (limit = pod_memory_limit(&guard->pod)) > 2 * MARGIN;) {
    long long line = limit - MARGIN - SLACK, room = line - pod_memory_held(&guard->pod);
    if (room > 0) {
      pod_memory_set_alarm(&guard->pod, limit - MARGIN);
      wait_for(guard, pod_memory_alarm_may_be_late(&guard->pod) ? (room + SLACK) / FASTEST_GROWTH_PER_MILLI : IDLE_MILLIS);
    } else if (!rescue(guard, limit, line)) {
      wait_for(guard, IDLE_MILLIS);
    }
  }
}

// However the guard ends, short of SIGKILL, it leaves the cgroup as the kubelet made it. Its children inherit this.
static void leave(void) {
  if (getpid() != the_guard.self) return;
  pod_memory_clear_alarm(&the_guard.pod);
  end_loan(&the_guard);
}

// The guard stays in the shim's cgroup, where the pod's want of memory cannot hold it up. It ends with its sandbox.
void memory_guard_start(const struct call *call, const struct plan *plan) {
  struct guard *guard = &the_guard;
  *guard = (struct guard){.call = call, .plan = plan, .loan = sandbox_number(call, "memory-loan")};
  if (guard->loan <= 0 || !pod_memory_find(&guard->pod, plan->sentry) || !pod_memory_limit(&guard->pod) || fork() != 0) return;
  release_stdio();
  setsid();
  if (chdir("/") != 0) fail("cannot leave the bundle: %m");
  setpriority(PRIO_PROCESS, 0, MOST_URGENT);
  signal(SIGTERM, SIG_IGN);
  guard->self = getpid();
  guard->sentry = (int)syscall(SYS_pidfd_open, plan->sentry, 0);
  atexit(leave);
  watch(guard);
  exit(0);
}

// Pauses and resumes a sandbox. The agent decides when; the steps are here because they must finish even if the agent
// dies among them, and because a paused pod must be deletable while no agent runs. Suspension.java is the other side.
//
// Files in the sandbox's folder hold the state, under a lock:
//   paused    the guest's processes do not run
//   halted    ... because of SIGSTOP, while its kernel runs for a capture; see halt.c
//   changing  a launcher is among the steps, or was killed there, so the other files may be out of date
//   hold.ID   that container is starting or ending, which needs a running sandbox
// The agent also locks the file `capture` while it takes a snapshot.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "launcher.h"

enum { LOCK_PATIENCE_SECONDS = 40, THAW_PATIENCE_SECONDS = 20, RESUME_PATIENCE_SECONDS = 5 };
enum { CAPTURE_PATIENCE_SECONDS = 100, AGENT_PATIENCE_SECONDS = 1, POLL_MICROS = 2000 };
enum { SETTLE_POLL_MICROS = 100, POLLS_PER_KICK = 500 };
enum { EXIT_HELD = 3, URGENT = -10 };

static bool is_held(const struct call *call) { return sandbox_count(call, "hold.*") > 0 || stop_hook_may_be_running(call); }

static bool has_time_left(long long since, int seconds) {
  return nanos(CLOCK_MONOTONIC) - since < seconds * 1000000000LL;
}

// Returns -1 if the holder is stuck, as it is on a sentry that has stopped answering.
static int lock(const struct call *call) {
  int folder = open(call->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return -1;
  for (long long since = nanos(CLOCK_MONOTONIC); has_time_left(since, LOCK_PATIENCE_SECONDS); usleep(POLL_MICROS))
    if (flock(folder, LOCK_EX | LOCK_NB) == 0) return folder;
  close(folder);
  return -1;
}

// Also succeeds where an earlier run got that far.
static bool bring(const struct call *call, const struct plan *plan, char *verb, const char *wanted, char *problem) {
  char status[16];
  return runsc_capture(call, plan, (char *[]){verb, (char *)call->sandbox, NULL}, problem, MESSAGE_MAX) == 0 ||
         (runsc_status(call, plan, call->sandbox, status, sizeof status) && strcmp(status, wanted) == 0);
}

// Newer releases stop updating their clocks while they are idle, and a kick wakes them too.
static bool settle(const struct call *call, const struct guest_clock *clock, char *problem) {
  // The agent asks again for a resume, and tells the user why meanwhile. Nothing else gets a second chance.
  int patience = call_verb_is(call, "resume") ? RESUME_PATIENCE_SECONDS : THAW_PATIENCE_SECONDS;
  long long since = nanos(CLOCK_MONOTONIC);
  for (int polls = 0; !clock_is_settled(clock); polls++) {
    if (!has_time_left(since, patience)) {
      snprintf(problem, MESSAGE_MAX, "gVisor has not looked at its clock for %d s, so the guest would see the pause", patience);
      return false;
    }
    if (polls % POLLS_PER_KICK == 0)
      clock_kick(clock, call);
    else
      usleep(SETTLE_POLL_MICROS);
  }
  return true;
}

// The last kick is for the timers, which do not count on a standing clock to move.
static bool thaw(const struct call *call, const struct guest_clock *clock, char *problem) {
  if (!clock_is_frozen(clock)) return true;
  if (!clock_thaw(clock) || !settle(call, clock, problem)) return false;
  clock_kick(clock, call);
  return true;
}

// Takes over from a launcher that was killed between a call of runsc and its own next step. A halt needs none of this,
// since whatever follows it begins with a pause.
static void catch_up(const struct call *call, const struct plan *plan, const struct guest_clock *clock) {
  char status[16], problem[MESSAGE_MAX];
  if (!sandbox_has(call, "changing") || sandbox_has(call, "halted")) return;
  if (!runsc_status(call, plan, call->sandbox, status, sizeof status)) return;
  bool paused = strcmp(status, "paused") == 0;
  if (!paused) thaw(call, clock, problem);
  sandbox_mark(call, "paused", paused);
}

static bool pause_guest(const struct call *call, const struct plan *plan, char *problem) {
  if (!sandbox_has(call, "halted")) return sandbox_has(call, "paused") || bring(call, plan, "pause", "paused", problem);
  halt_continue_picked(call, plan);
  if (!bring(call, plan, "pause", "paused", problem)) return false;
  halt_end(call, plan);
  return true;
}

// The guest runs a moment before its clock does, so that it sees none of the time that runsc takes to start.
static bool resume_guest(const struct call *call, const struct plan *plan, const struct guest_clock *clock, char *problem) {
  if (!pause_guest(call, plan, problem) || !bring(call, plan, "resume", "running", problem)) return false;
  thaw(call, clock, problem);
  sandbox_mark(call, "paused", false);
  return true;
}

// The clock stands a moment before the guest does, so that it sees none of the time that runsc takes to end. The first
// release's hook would take a second for that.
static bool freeze_guest(const struct call *call, const struct plan *plan, const struct guest_clock *clock, char *problem) {
  char ignored[MESSAGE_MAX];
  if (clock_is_of_first_release(clock)) return pause_guest(call, plan, problem) && clock_freeze(clock);
  if (clock_freeze(clock) && settle(call, clock, problem) && pause_guest(call, plan, problem)) return true;
  if (!sandbox_has(call, "paused")) thaw(call, clock, ignored);
  return false;
}

static bool perform(const struct call *call, const struct plan *plan, const struct guest_clock *clock, char *problem) {
  if (call_verb_is(call, "resume"))
    return !sandbox_has(call, "paused") || (settle(call, clock, problem) && resume_guest(call, plan, clock, problem));

  bool freezes = call_verb_is(call, "freeze");
  if (!(freezes ? freeze_guest(call, plan, clock, problem) : pause_guest(call, plan, problem))) return false;
  sandbox_mark(call, "paused", true);
  if (freezes) return true;
  if (!settle(call, clock, problem)) return false;
  if (call_verb_is(call, "pause")) return thaw(call, clock, problem);
  halt_begin(call, plan, call->command + 2);
  return bring(call, plan, "resume", "running", problem);
}

// The agent's verbs: pause (with a running clock), freeze, halt CONTAINER... (which leaves the clock as it is), resume.
int suspension_serve(const struct call *call, const struct plan *plan) {
  join_cgroups_of(1, getpid());            // out of reach of whatever ends the agent's container
  setpriority(PRIO_PROCESS, 0, URGENT);  // the guest runs on a standing clock while runsc starts
  char problem[MESSAGE_MAX] = "the sandbox has ended";
  struct guest_clock clock;
  if (lock(call) < 0) fail("an earlier pause or resume of this sandbox has not finished");
  if (!call_verb_is(call, "resume") && is_held(call)) return EXIT_HELD;
  if (!clock_open(&clock, plan)) fail("%s", problem);
  catch_up(call, plan, &clock);
  sandbox_mark(call, "changing", true);
  bool done = perform(call, plan, &clock, problem);
  sandbox_mark(call, "changing", false);
  if (!done) fail("%s", problem);
  return 0;
}

// A paused sandbox acts on nothing, not even SIGKILL, so it is woken even where its guest would see the pause. Closes the lock.
static void wake(const struct call *call, const struct plan *plan, int locked) {
  char problem[MESSAGE_MAX];
  struct guest_clock clock;
  if (clock_open(&clock, plan)) {
    if (locked >= 0) catch_up(call, plan, &clock);
    if (sandbox_has(call, "paused")) {
      sandbox_mark(call, "changing", true);
      settle(call, &clock, problem);
      resume_guest(call, plan, &clock, problem);
      if (locked >= 0) sandbox_mark(call, "changing", false);  // else the lock's holder is still among its steps
    }
    close(clock.memory);
  }
  if (locked >= 0) close(locked);
}

// The clock of a restore that continues it stands until all memory is back.
void sandbox_thaw_after_restore(const struct call *call, const struct plan *plan) {
  char problem[MESSAGE_MAX];
  struct guest_clock clock;
  if (!clock_open(&clock, plan)) return;
  thaw(call, &clock, problem);
  close(clock.memory);
}

// A command may come just before the resume that it needs. A probe loses nothing by the wait: its timeout counts from the
// command's start.
bool sandbox_stays_paused(const struct call *call, const struct plan *plan) {
  if (!sandbox_has(call, "changing") && !sandbox_has(call, "paused")) return false;
  if (stop_hook_admit(call)) {
    wake(call, plan, lock(call));
    agent_notify(call, "changed");
  }
  long long since = nanos(CLOCK_MONOTONIC);
  while (sandbox_has(call, "paused") && has_time_left(since, AGENT_PATIENCE_SECONDS)) usleep(10 * POLL_MICROS);
  int locked = lock(call);  // waits for the end of a change that has begun
  bool paused = sandbox_has(call, "paused");
  if (locked >= 0) close(locked);
  return paused;
}

bool sandbox_is_being_captured(const struct call *call) {
  char path[PATH_MAX];
  sandbox_path(path, call, "capture");
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  struct flock holder = {.l_type = F_RDLCK};
  bool locked = fcntl(file, F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
  close(file);
  return locked;
}

void sandbox_await_capture(const struct call *call) {
  for (long long since = nanos(CLOCK_MONOTONIC); sandbox_is_being_captured(call); usleep(10 * POLL_MICROS))
    if (!has_time_left(since, CAPTURE_PATIENCE_SECONDS)) fail("the sandbox is being captured; try again after that");
}

// Wakes the sandbox, and keeps it awake for this container.
void sandbox_hold(const struct call *call, const struct plan *plan) {
  int locked = lock(call);
  sandbox_mark(call, "hold.ID", true);
  wake(call, plan, locked);
}

void sandbox_release(const struct call *call) { sandbox_mark(call, "hold.ID", false); }

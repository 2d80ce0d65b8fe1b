// Freezes and thaws a sandbox's clock, through the control page in its sentry's memory.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "../hook/control.h"
#include "launcher.h"

enum { START_TIME_AFTER_NAME = 20, KICK_SECONDS = 2 };

bool sentry_is_alive(const struct plan *plan) {
  char path[PATH_MAX], stat[1024];
  path_of(path, "/proc/%d/stat", plan->sentry);
  if (read_file(path, stat, sizeof stat) < 0) return false;
  const char *field = strrchr(stat, ')');
  for (int skipped = 0; field && skipped < START_TIME_AFTER_NAME; skipped++) field = strchr(field + 1, ' ');
  return field && strtoll(field, NULL, 10) == plan->sentry_start;
}

// False once the sentry has ended.
bool clock_open(struct guest_clock *clock, const struct plan *plan) {
  char path[PATH_MAX];
  path_of(path, "/proc/%d/mem", plan->sentry);
  *clock = (struct guest_clock){.memory = open(path, O_RDWR | O_CLOEXEC), .page = plan->control_page};
  if (clock->memory < 0) return false;
  // Checked after the open, which ties the descriptor to one process for good: its number may have passed to another.
  if (sentry_is_alive(plan)) return true;
  close(clock->memory);
  return false;
}

static struct control read_page(const struct guest_clock *clock) {
  struct control page;
  if (pread(clock->memory, &page, sizeof page, clock->page) != sizeof page) memset(&page, 0, sizeof page);
  return page;
}

static struct pause current(const struct control *page) { return page->pauses[page->pause_count & 1]; }

// Takes effect in one step. A write fails only when the sentry has ended, and its clock with it.
static bool publish(const struct guest_clock *clock, const struct control *page, struct pause setting) {
  uint32_t generation = page->pause_count + 1;
  off_t slot = clock->page + offsetof(struct control, pauses) + (generation & 1) * sizeof setting;
  return pwrite(clock->memory, &setting, sizeof setting, slot) > 0 &&
         pwrite(clock->memory, &generation, sizeof generation, clock->page + offsetof(struct control, pause_count)) > 0;
}

// The node's clocks and TSC at one moment: the tightest of a few tries, as the process can lose its CPU among them.
static struct pause now(void) {
  struct pause best = {0};
  uint64_t tightest = UINT64_MAX;
  for (int attempt = 0; attempt < 4; attempt++) {
    uint64_t before = __builtin_ia32_rdtsc();
    struct pause moment = {.frozen_at = {nanos(CLOCK_REALTIME), nanos(CLOCK_MONOTONIC)}};
    moment.frozen_tsc = __builtin_ia32_rdtsc();
    if (moment.frozen_tsc - before >= tightest) continue;
    tightest = moment.frozen_tsc - before;
    best = moment;
  }
  return best;
}

bool clock_is_frozen(const struct guest_clock *clock) {
  struct control page = read_page(clock);
  return current(&page).frozen_tsc != 0;
}

bool clock_is_of_first_release(const struct guest_clock *clock) { return read_page(clock).version == FIRST_VERSION; }

// Whether the guest's vDSO knows of the latest freeze or thaw. The first release's hook turns its fast path off for a
// freeze, by making gVisor's calibration fail, which takes up to a second.
bool clock_is_settled(const struct guest_clock *clock) {
  struct control page = read_page(clock);
  if (page.version != FIRST_VERSION) return page.pauses_applied == page.pause_count;
  return current(&page).frozen_tsc == 0 || page.calibration == BOTH_SPOILED;
}

// Makes all of the sentry's timers due, the one that updates its clocks among them.
void clock_kick(const struct guest_clock *clock, const struct call *call) {
  struct control page = read_page(clock);
  uint64_t kicks = page.launcher_kicks + KICK_SECONDS;
  off_t field = clock->page + offsetof(struct control, launcher_kicks);
  if (page.version == FIRST_VERSION || pwrite(clock->memory, &kicks, sizeof kicks, field) > 0) sentry_wake(call);
}

bool clock_freeze(const struct guest_clock *clock) {
  struct control page = read_page(clock);
  struct pause running = current(&page);
  if (running.frozen_tsc) return true;
  struct pause frozen = now();
  memcpy(frozen.offset, running.offset, sizeof frozen.offset);
  return publish(clock, &page, frozen);
}

// Each clock loses its own length of the pause, because the node's date may have been set meanwhile.
bool clock_thaw(const struct guest_clock *clock) {
  struct control page = read_page(clock);
  struct pause frozen = current(&page), running = {0};
  if (!frozen.frozen_tsc) return true;
  struct pause moment = now();
  for (int id = REALTIME; id <= MONOTONIC; id++)  // unsigned, since the sentry could have written anything
    running.offset[id] = (uint64_t)frozen.offset[id] + (uint64_t)frozen.frozen_at[id] - (uint64_t)moment.frozen_at[id];
  return publish(clock, &page, running);
}

// The control page, which follows the hook in the sentry's memory. ControlLayout.java names the same offsets.
// Sandboxes outlive agents, so a field never moves: add new ones at the end.
//
// Once the page is armed, each field has one writer. The launcher writes the pauses, because they must end while no
// agent runs. The agent writes the requests. The hook reads both, and writes the timeline that results.
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "timeline.h"

enum { UNTOUCHED, WAITING, ARMED };
enum { FIRST_VERSION = 0, VERSION = 3 };
enum { BOTH_SPOILED = 2 };

// This version's hook looks only at whether `frozen_tsc` is set, and at the first offset. The rest is for the first
// version's hook, and for the first release's agent after a rollback.
struct pause {
  int64_t offset[2];     // by clock id
  int64_t frozen_at[2];  // the host's time at which the clock stands still; 0 while it runs
  uint64_t frozen_tsc;   // the TSC at that moment; 0 while it runs
};

struct noted_request {
  struct request request;
  uint8_t notes[112];  // the agent's own record; the hook does not read it
};

struct range {
  uint64_t start, end;
};

// What the graft has found in this gVisor.
struct sentry {
  long (**runtime_clock)(int, int64_t *);  // runtime.vdsoClockgettimeSym
  uint64_t nanosleep;                      // the code of ClockNanosleep
  uint64_t now_body, now_grow;             // where (*timekeeperClock).Now goes on with enough stack, and without
  uint64_t boot_time_at, start_time_at;    // the offsets of Timekeeper.bootTime and Task.startTime
  struct range new_task;                   // the code of (*TaskSet).newTask
  struct range end_restore;                // the code of (*Timekeeper).endRestore; empty in a release that has none
  uint64_t parks;                          // whether it stops updating its clocks while nothing reads them
};

// In each pair, the low bit of the count picks the entry. The writer fills the other one, then adds one.
struct control {
  uint64_t state;
  uint32_t pause_count;
  uint32_t calibration;  // the first version may thaw only at BOTH_SPOILED; this one is always at that
  struct pause pauses[2];
  uint8_t of_first_version[32];
  uint8_t options[16];  // the agent's record of the clock options; the hook does not read it
  uint8_t unused[16];
  int64_t saved_at;     // the date of a checkpoint that is yet to be restored, on this sandbox's clock; else 0

  uint64_t version;
  struct sentry sentry;
  uint64_t launcher_kicks, agent_kicks;  // seconds added to the Go runtime's clock, to make its timers due
  int64_t restored_shift;                // the `shift` of the sandbox whose memory this one restores
  uint64_t request_count;                // 0 for none
  struct noted_request requests[2];
  uint64_t checks_reads;  // whether to turn the vDSO off, so that each reading sees the latest request, and a hold
  int64_t held_until;     // by the host's monotonic clock; 0 for no hold

  uint64_t sequence;  // odd while the hook changes what follows
  uint64_t pauses_applied, requests_applied;
  struct timeline timeline;
  int64_t unshifted_boot;  // the part of `shift` that the boot time lacks
  struct vdso_line lines[2];
  uint64_t vdso_is_off;
  uint64_t held_readers;
  int64_t read_at;       // while the vDSO is off, the TSC at the latest reading
  struct moment window;  // the beginning of the span over which the TSC is measured
  int64_t window_length;
  uint64_t hertz, cycles_per_milli;
  long (*host_clock)(int, int64_t *);
  const int *sampler, *retired_sampler;
};

#define CONTROL_AT(field, offset) _Static_assert(offsetof(struct control, field) == offset, "ControlLayout, and the hook's entries")
CONTROL_AT(pauses, 16);
CONTROL_AT(pauses[1], 56);
CONTROL_AT(options, 128);
CONTROL_AT(saved_at, 160);
CONTROL_AT(version, 168);
CONTROL_AT(sentry, 176);
CONTROL_AT(sentry.nanosleep, 184);
CONTROL_AT(sentry.now_body, 192);
CONTROL_AT(sentry.now_grow, 200);
CONTROL_AT(sentry.boot_time_at, 208);
CONTROL_AT(agent_kicks, 272);
CONTROL_AT(restored_shift, 280);
CONTROL_AT(request_count, 288);
CONTROL_AT(requests, 296);
CONTROL_AT(requests[1], 464);
CONTROL_AT(checks_reads, 632);
CONTROL_AT(held_until, 640);
CONTROL_AT(sequence, 648);
CONTROL_AT(requests_applied, 664);
CONTROL_AT(timeline, 672);
CONTROL_AT(timeline.shift, 736);
CONTROL_AT(unshifted_boot, 800);
CONTROL_AT(lines[REALTIME].ns, 816);
CONTROL_AT(vdso_is_off, 872);
CONTROL_AT(held_readers, 880);

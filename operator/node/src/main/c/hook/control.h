// The control page, which follows the hook in the sentry's memory. ControlLayout.java names the same offsets.
// Sandboxes outlive agents, so a field never moves: add new ones at the end.
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { UNTOUCHED, WAITING, ARMED };
enum { CALIBRATING, MONOTONIC_SPOILED, BOTH_SPOILED };
enum { REALTIME, MONOTONIC };

struct setting {
  int64_t offset[2];     // by clock id
  int64_t frozen_at[2];  // the host's time at which the clock stands still; 0 while it runs
  uint64_t frozen_tsc;   // the TSC at that moment; 0 while it runs
};

struct range {
  uint64_t start, end;
};

struct control {
  uint64_t state;
  uint32_t generation;   // its low bit picks the setting; the writer fills the other one, then adds one
  uint32_t calibration;  // written by the hook; BOTH_SPOILED means that it is safe to thaw
  struct setting settings[2];
  struct range sampler;   // the code of (*sampler).lowOverheadSample
  struct range get_time;  // the code of (*CalibratedClock).GetTime
  uint8_t options[16];    // the agent's record of the clock options; the hook does not read it
  struct range end_restore;  // the code of (*Timekeeper).endRestore; empty in a release that has none
  int64_t saved_at;          // the date of a checkpoint that is yet to be restored, on this sandbox's clock; else 0
};

_Static_assert(offsetof(struct control, settings) == 16, "ControlLayout.SETTINGS");
_Static_assert(sizeof(struct setting) == 40, "ControlLayout.SETTING_SIZE");
_Static_assert(offsetof(struct control, sampler) == 96, "ControlLayout.CALLERS");
_Static_assert(offsetof(struct control, options) == 128, "ControlLayout.OPTIONS");
_Static_assert(offsetof(struct control, end_restore) == 144, "ControlLayout.END_RESTORE");
_Static_assert(offsetof(struct control, saved_at) == 160, "ControlLayout.SAVED_AT");

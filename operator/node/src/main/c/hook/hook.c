// Stands in for the sentry's time.vdsoClockGettime and time.Rdtsc (Go ABI0: arguments and result on the stack).
//
// gVisor extrapolates time from the TSC and recalibrates once a second: monotonic first, then realtime, with vDSO
// readers held off until both are done. While the clock is frozen, the sentry's extrapolation sees a pinned TSC. The
// guest's vDSO reads the real one, so the hook also makes calibration fail, which turns the vDSO's fast path off.
//
// At the end of a restore, a current release reads both clocks once. It lets the monotonic clock go on from its saved
// value as of that reading, and counts the date's progress as a suspend. The hook answers those two readings as at the
// moment of the checkpoint, so the time between passes on the monotonic clock, and no suspend is counted.
#include "control.h"

enum { SYS_NANOSLEEP = 35, SYS_CLOCK_GETTIME = 228, SYS_EXIT_GROUP = 231 };
enum { SECOND = 1000000000 };
enum { TOO_SLOW_CYCLES = 110000 };  // gVisor discards a sample that took more than 100,000
enum { SAMPLER_DEPTH = 3, GET_TIME_DEPTH = 2, END_RESTORE_DEPTH = 12 };  // frames between each of these and the hook
enum { ARMING_POLL = SECOND / 2000, ARMING_POLLS = 60000, EXIT_NEVER_ARMED = 97 };

// Graft.java jumps to these two entries, at 0 and 64.
__asm__(
    ".section .text.entry,\"ax\"\n"
    ".globl _start\n"
    "_start:\n"
    "  movl 8(%rsp), %edi\n"
    "  movq 16(%rsp), %rsi\n"
    "  movq %rbp, %rdx\n"
    "  leaq _start+4096(%rip), %rcx\n"
    "  call clock_hook\n"
    "  movq %rax, 24(%rsp)\n"
    "  ret\n"
    ".org 64\n"
    "  movq %rbp, %rdi\n"
    "  leaq _start+4096(%rip), %rsi\n"
    "  call tsc_hook\n"
    "  movq %rax, 8(%rsp)\n"
    "  ret\n"
    ".text\n");

// Only calls that the sentry's seccomp filter allows.
static long host_call(long number, long first, long second) {
  long result;
  __asm__ volatile("syscall" : "=a"(result) : "a"(number), "D"(first), "S"(second) : "rcx", "r11", "memory");
  return result;
}

static uint64_t real_tsc(void) {
  __asm__ volatile("lfence" ::: "memory");
  return __builtin_ia32_rdtsc();
}

// A sentry whose clock nobody sets ends here, so that it never runs on the node's time.
static void wait_until_armed(volatile struct control *control, int64_t *timespec) {
  __sync_bool_compare_and_swap(&control->state, UNTOUCHED, WAITING);
  for (int polls = 0; control->state != ARMED; polls++) {
    if (polls > ARMING_POLLS) host_call(SYS_EXIT_GROUP, EXIT_NEVER_ARMED, 0);
    timespec[0] = 0;
    timespec[1] = ARMING_POLL;
    host_call(SYS_NANOSLEEP, (long)timespec, 0);
  }
}

// Follows Go's frame pointers: frame[0] is the caller's frame, frame[1] the return address.
static int called_from(volatile struct range *function, const uint64_t *frame, int depth) {
  for (; depth > 0 && frame; depth--, frame = (const uint64_t *)frame[0])
    if (frame[1] >= function->start && frame[1] < function->end) return 1;
  return 0;
}

static void spoil(void) {
  for (uint64_t start = real_tsc(); real_tsc() - start < TOO_SLOW_CYCLES;) {
  }
}

// A round that has spoiled the monotonic clock spoils realtime too, even if the thaw comes in between.
static void spoil_if_due(volatile struct control *control, int clock, int frozen) {
  if (clock == MONOTONIC && frozen)
    control->calibration = MONOTONIC_SPOILED;
  else if (clock == REALTIME && control->calibration != CALIBRATING)
    control->calibration = BOTH_SPOILED;
  else if (!frozen)
    return;
  spoil();
}

// The monotonic clock is read first. Its answer is negative if the node has booted since the checkpoint.
static int64_t as_at_checkpoint(volatile struct control *control, int clock, int64_t now, int64_t *timespec) {
  int64_t saved_at = control->saved_at;
  if (clock == REALTIME) {
    control->saved_at = 0;
    return saved_at;
  }
  host_call(SYS_CLOCK_GETTIME, REALTIME, (long)timespec);
  int64_t date = timespec[0] * SECOND + timespec[1] + control->settings[control->generation & 1].offset[REALTIME];
  return date > saved_at ? now - (date - saved_at) : now;  // another node's clock may be ahead of this one's
}

__attribute__((used, visibility("hidden"))) long clock_hook(
    int clock, int64_t *timespec, const uint64_t *frame, volatile struct control *control) {
  if (control->state != ARMED) wait_until_armed(control, timespec);
  if (clock != REALTIME && clock != MONOTONIC) return host_call(SYS_CLOCK_GETTIME, clock, (long)timespec);

  int calibrating = called_from(&control->sampler, frame, SAMPLER_DEPTH);
  if (calibrating && clock == MONOTONIC) __atomic_store_n(&control->calibration, CALIBRATING, __ATOMIC_SEQ_CST);

  uint32_t generation;
  int64_t now, frozen_at;
  do {  // a reading of the host's clock must not meet a setting from another moment
    generation = control->generation;
    long error = host_call(SYS_CLOCK_GETTIME, clock, (long)timespec);
    if (error) return error;
    volatile struct setting *setting = &control->settings[generation & 1];
    frozen_at = setting->frozen_at[clock];
    now = (frozen_at ? frozen_at : timespec[0] * SECOND + timespec[1]) + setting->offset[clock];
  } while (generation != control->generation);

  if (calibrating) spoil_if_due(control, clock, frozen_at != 0);
  if (now < 0) now = 0;  // the node's clock stepped back under a guest near 1970, which the vDSO would show as 2465
  if (control->saved_at && called_from(&control->end_restore, frame, END_RESTORE_DEPTH)) {
    if (calibrating)
      spoil();  // or gVisor would take its readings from the calibration, and give them to the vDSO
    else
      now = as_at_checkpoint(control, clock, now, timespec);
  }
  timespec[0] = now / SECOND;
  timespec[1] = now % SECOND;
  return 0;
}

// Only extrapolation is pinned: calibration needs the real TSC.
__attribute__((used, visibility("hidden"))) uint64_t tsc_hook(const uint64_t *frame, volatile struct control *control) {
  uint64_t pinned = control->settings[control->generation & 1].frozen_tsc;
  return pinned && called_from(&control->get_time, frame, GET_TIME_DEPTH) ? pinned : real_tsc();
}

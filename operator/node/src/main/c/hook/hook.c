// Owns the sentry's time. It runs on the stacks of goroutines, so its frames must stay small.
//
//   entry  stands in for                            so that
//   0      time.vdsoClockGettime                    system calls, file times and timers read the timeline
//   64     time.(*CalibratedClock).Update           the vDSO gets the same line, and gVisor never calibrates
//   128    kernel.(*timekeeperClock).WallTimeUntil  timers follow the rate, and look at their clock every 2 s
//   192    calls of ClockNanosleep by its pointer   a relative sleep ignores a set, as on Linux
//   256    the start of (*timekeeperClock).Now      the boot time moves with a set
//   384    kernel.(*Task).StartTime                 and so do the start times of processes
//
// gVisor updates its clocks once a second, the monotonic one first, while readers of the vDSO wait. A change is applied
// there. To have it applied at once, its writer adds seconds to the Go runtime's clock, which makes every timer due.
//
// Sandboxes that share a clock must change as one, or a message could arrive before it was sent. For that, the agent turns
// the vDSO off and holds all readers, until every node has done so and it has written the change.
#include "control.h"

enum { SYS_NANOSLEEP = 35, SYS_CLOCK_GETTIME = 228, SYS_EXIT_GROUP = 231 };
enum { CALLER_DEPTH = 12 };  // the most frames between the hook and a caller that it looks for
enum { ARMING_POLL = SECOND / 2000, ARMING_POLLS = 60000, EXIT_NEVER_ARMED = 97 };
enum { HOLD_POLL = SECOND / 1000, LOOSE_CYCLES = 200000 };
enum { MILLI = SECOND / 1000, RECHECK_MILLIS = 1800, LEAST_RECHECK_MILLIS = 100 };

extern char _start[] __attribute__((visibility("hidden")));
#define CONTROL ((struct control *)(_start + 8192))
#define ENTRY __attribute__((used, visibility("hidden")))
#define FRESH(field) __atomic_load_n(&CONTROL->field, __ATOMIC_ACQUIRE)
#define BARRIER() __asm__ volatile("" ::: "memory")

// TimelineHook.java points the sentry at these. The first has Go's ABI0, with arguments and result on the stack. The
// others have its ABIInternal: arguments and results in rax, rbx, rcx and rdi, and what does not fit on the stack.
__asm__(
    ".section .text.entry,\"ax\"\n"
    ".globl _start\n"
    "_start:\n"
    "  movl 8(%rsp), %edi\n"
    "  movq 16(%rsp), %rsi\n"
    "  movq %rbp, %rdx\n"
    "  call clock_hook\n"
    "  movq %rax, 24(%rsp)\n"
    "  ret\n"
    ".org 64\n"
    "  movq 24(%rax), %rdi\n"  // c.ref, which begins with the clock's id
    "  movzbl %bl, %edx\n"
    "  movq %rbp, %rcx\n"
    "  subq $24, %rsp\n"
    "  movq %rsp, %rsi\n"
    "  call update_hook\n"
    "  movl %eax, %edi\n"
    "  popq %rax\n"
    "  popq %rbx\n"
    "  popq %rcx\n"
    "  ret\n"
    ".org 128\n"
    "  movq %rbx, %rdi\n"
    "  movq %rcx, %rsi\n"
    "  jmp wait_hook\n"
    ".org 192\n"
    "  cmpl $0, 8(%rsp)\n"  // CLOCK_REALTIME
    "  jne 1f\n"
    "  testb $1, 16(%rsp)\n"  // TIMER_ABSTIME
    "  jnz 1f\n"
    "  movq $1, 8(%rsp)\n"
    "1: jmp *_start+8192+184(%rip)\n"  // sentry.nanosleep
    ".org 256\n"
    "  cmpq $0, _start+8192+800(%rip)\n"  // unshifted_boot
    "  je 1f\n"
    "  xorl %ecx, %ecx\n"
    "  xchgq %rcx, _start+8192+800(%rip)\n"
    "  movq (%rax), %rbx\n"                 // tc.tk
    "  addq _start+8192+208(%rip), %rbx\n"  // sentry.boot_time_at
    "  lock addq %rcx, (%rbx)\n"
    "1: cmpq 16(%r14), %rsp\n"  // the check of the stack, over which the jump to here was written
    "  jbe 2f\n"
    "  jmp *_start+8192+192(%rip)\n"    // sentry.now_body
    "2: jmp *_start+8192+200(%rip)\n"  // sentry.now_grow
    ".org 384\n"
    "  movq %rax, %rdi\n"
    "  jmp start_time_hook\n"
    ".text\n");

// Only calls that the sentry's seccomp filter allows.
static long host_call(long number, long first, long second) {
  long result;
  __asm__ volatile("syscall" : "=a"(result) : "a"(number), "D"(first), "S"(second) : "rcx", "r11", "memory");
  return result;
}

static void host_sleep(int64_t nanos) { host_call(SYS_NANOSLEEP, (long)(int64_t[]){0, nanos}, 0); }

static int64_t host_time(int clock) {
  int64_t timespec[2] = {0, 0};
  host_call(SYS_CLOCK_GETTIME, clock, (long)timespec);
  return timespec[0] * SECOND + timespec[1];
}

static int64_t tsc(void) {
  __asm__ volatile("lfence" ::: "memory");
  return __builtin_ia32_rdtsc();
}

// The tightest of a few tries, as the thread can lose its CPU among the readings. On a crowded node it can at each of
// them, and a loose one would put the guest off its line by half that time.
static __attribute__((noinline)) void sample(struct moment *best) {
  uint64_t tightest = UINT64_MAX;
  for (int attempt = 0; attempt < 4 || (tightest > LOOSE_CYCLES && attempt < 64); attempt++) {
    int64_t before = tsc(), date = host_time(REALTIME), monotonic = host_time(MONOTONIC);
    uint64_t took = tsc() - before;
    if (attempt > 0 && took >= tightest) continue;
    tightest = took;
    *best = (struct moment){before + took / 2, {date, monotonic}};
  }
}

// Follows Go's frame pointers: frame[0] is the caller's frame, frame[1] the return address.
static bool called_from(const struct range *function, const uint64_t *frame) {
  for (int depth = CALLER_DEPTH; depth > 0 && frame; depth--, frame = (const uint64_t *)frame[0])
    if (frame[1] >= function->start && frame[1] < function->end) return true;
  return false;
}

// The Go runtime calls this in place of the host's vDSO, on a large stack.
static long runtime_clock(int clock, int64_t *timespec) {
  long error = CONTROL->host_clock ? CONTROL->host_clock(clock, timespec) : host_call(SYS_CLOCK_GETTIME, clock, (long)timespec);
  if (clock == MONOTONIC) timespec[0] += FRESH(launcher_kicks) + FRESH(agent_kicks);
  return error;
}

static bool is_frozen(uint32_t pause_count) { return CONTROL->pauses[pause_count & 1].frozen_tsc != 0; }

// A sentry whose clock nobody sets ends here, so that it never runs on the node's time.
static __attribute__((noinline)) void begin(void) {
  struct control *control = CONTROL;
  __sync_bool_compare_and_swap(&control->state, UNTOUCHED, WAITING);
  sample(&control->window);
  for (int polls = 0; FRESH(state) != ARMED || polls < 2; polls++) {  // the wait also measures the TSC
    if (polls > ARMING_POLLS) host_call(SYS_EXIT_GROUP, EXIT_NEVER_ARMED, 0);
    host_sleep(ARMING_POLL);
  }
  struct timeline *line = &control->timeline;
  for (int clock = REALTIME; clock <= MONOTONIC; clock++) {
    line->host[clock] = control->window.host[clock];
    line->guest[clock] = bounded_sum(line->host[clock], control->pauses[0].offset[clock]);
  }
  line->rate = line->applied.rate = UNIT_RATE;
  line->frozen = is_frozen(0);  // such a freeze, which lasts until a restore has ended, is not counted
  control->host_clock = *control->sentry.runtime_clock;
  __atomic_store_n(control->sentry.runtime_clock, runtime_clock, __ATOMIC_RELEASE);
}

static void measure_tsc(const struct moment *now) {
  struct control *control = CONTROL;
  int64_t length = now->host[MONOTONIC] - control->window.host[MONOTONIC], cycles = now->tsc - control->window.tsc;
  bool is_long = length > SECOND / 2;
  if (cycles > 0 && (is_long || length > control->window_length)) {
    control->hertz = scale(cycles, SECOND, length);
    control->window_length = length;
  }
  if (is_long) control->window = *now;
  if (!control->cycles_per_milli) control->cycles_per_milli = control->hertz / 1000;
}

// Returns whether there was anything to apply.
static __attribute__((noinline)) bool apply_changes(const struct moment *now, int64_t shown[2], bool is_first) {
  struct control *control = CONTROL;
  struct timeline *line = &control->timeline;
  struct request request;
  uint64_t requests;
  uint32_t pauses;
  bool frozen;
  do {
    requests = FRESH(request_count);
    pauses = FRESH(pause_count);
    request = requests ? control->requests[requests & 1].request : line->applied;
    frozen = is_frozen(pauses);
    BARRIER();
  } while (requests != FRESH(request_count) || pauses != FRESH(pause_count));

  bool ends = line->rate && timeline_has_ended(line, now);
  bool is_new = is_first || ends || requests != control->requests_applied || frozen != line->frozen;
  int64_t shift = line->shift;
  if (is_new) timeline_change(line, &request, frozen, now, shown);
  if (is_first) line->shift = 0;
  __atomic_add_fetch(&control->unshifted_boot, line->shift - shift, __ATOMIC_SEQ_CST);
  control->requests_applied = requests;
  control->pauses_applied = pauses;
  return is_new;
}

static __attribute__((noinline)) bool is_held(void) {
  int64_t until = FRESH(held_until);
  return until && host_time(MONOTONIC) < until;
}

// `unread` says that nothing has read a clock since the last update, so the lines' drift since then does not count.
static void draw_lines(bool unread) {
  struct control *control = CONTROL;
  bool is_first = !control->hertz;
  if (is_first) begin();
  struct moment now;
  sample(&now);
  measure_tsc(&now);
  int64_t shown[2], read_at = control->vdso_is_off ? control->read_at : unread ? 0 : now.tsc;
  for (int clock = REALTIME; clock <= MONOTONIC; clock++)
    shown[clock] = vdso_at(&control->lines[clock], read_at);
  bool changed = apply_changes(&now, shown, is_first) || read_at != now.tsc;
  for (int clock = REALTIME; clock <= MONOTONIC; clock++)
    control->lines[clock] = vdso_follow(&control->timeline, clock, &now, shown[clock], changed, control->hertz);
}

// Only gVisor's own update can write the vDSO's page, so a reader draws no line that the vDSO would have to follow.
static void update(bool by_reader, bool unread) {
  struct control *control = CONTROL;
  while (__atomic_fetch_or(&control->sequence, 1, __ATOMIC_SEQ_CST) & 1) __builtin_ia32_pause();
  if (control->vdso_is_off ? !is_held() : !by_reader || !control->hertz) {
    draw_lines(unread);
    if (!by_reader) control->vdso_is_off = FRESH(checks_reads);
  }
  __atomic_add_fetch(&control->sequence, 1, __ATOMIC_SEQ_CST);
}

// While the vDSO is off. False asks for another reading.
static __attribute__((noinline)) bool may_show(int64_t at) {
  struct control *control = CONTROL;
  if (is_held()) {
    __atomic_add_fetch(&control->held_readers, 1, __ATOMIC_SEQ_CST);
    host_sleep(HOLD_POLL);
    __atomic_sub_fetch(&control->held_readers, 1, __ATOMIC_SEQ_CST);
    return false;
  }
  if (FRESH(request_count) != FRESH(requests_applied)) {
    update(true, false);
    return false;
  }
  int64_t latest = FRESH(read_at);
  return latest >= at || __sync_bool_compare_and_swap(&control->read_at, latest, at);
}

static int64_t read_clock(int clock) {
  for (;; __builtin_ia32_pause()) {
    uint64_t sequence = FRESH(sequence);
    int64_t at = tsc(), now = vdso_at(&CONTROL->lines[clock], at);
    __asm__ volatile("lfence" ::: "memory");
    if (FRESH(vdso_is_off) && !may_show(at)) continue;
    if (!(sequence & 1) && sequence == FRESH(sequence)) return now;
  }
}

static bool ends_restore(const uint64_t *frame) { return FRESH(saved_at) && called_from(&CONTROL->sentry.end_restore, frame); }

// At the end of a restore, a current release reads the monotonic clock and then the date. It lets the first go on from
// its saved value, and counts the second's progress as a suspend. Both readings are answered as at the checkpoint, so
// that the time between passes on the monotonic clock.
static int64_t as_at_checkpoint(int clock, int64_t now) {
  int64_t saved_at = CONTROL->saved_at;
  if (clock == REALTIME) {
    CONTROL->saved_at = 0;
    return saved_at;
  }
  int64_t date = read_clock(REALTIME);
  return date > saved_at ? now - (date - saved_at) : now;  // another node's clock may be ahead of this one's
}

static int64_t total_shift(void) { return FRESH(timeline.shift) + FRESH(restored_shift); }

// A task's start is noted as if the date had never been set, and the sets are added whenever it is read.
ENTRY long clock_hook(int clock, int64_t *timespec, const uint64_t *frame) {
  if (FRESH(sequence) == 0) update(true, false);
  if (clock != REALTIME && clock != MONOTONIC) return host_call(SYS_CLOCK_GETTIME, clock, (long)timespec);
  int64_t now = read_clock(clock);
  if (ends_restore(frame)) now = as_at_checkpoint(clock, now);
  if (clock == REALTIME && total_shift() && called_from(&CONTROL->sentry.new_task, frame)) now -= total_shift();
  timespec[0] = now / SECOND;
  timespec[1] = now % SECOND;
  return 0;
}

ENTRY int64_t start_time_hook(const char *task) { return *(const int64_t *)(task + CONTROL->sentry.start_time_at) + total_shift(); }

// A restore brings new clocks, and older releases go on updating the first ones, whose vDSO page nobody reads.
static bool is_current(const int *sampler) {
  if (sampler != CONTROL->sampler && sampler != CONTROL->retired_sampler) {
    CONTROL->retired_sampler = CONTROL->sampler;
    CONTROL->sampler = sampler;
  }
  return sampler == CONTROL->sampler;
}

// False makes gVisor ask clock_hook instead, until the next update.
ENTRY bool update_hook(const int *sampler, int64_t parameters[3], bool parked, const uint64_t *frame) {
  int clock = *sampler;
  if (clock == MONOTONIC && is_current(sampler)) update(false, parked && CONTROL->sentry.parks);
  if ((clock != REALTIME && clock != MONOTONIC) || CONTROL->vdso_is_off || ends_restore(frame)) return false;
  const struct vdso_line *line = &CONTROL->lines[clock];
  parameters[0] = line->tsc;
  parameters[1] = line->ns;
  parameters[2] = line->frequency;
  return true;
}

// Timers look again at the same moments, so that an idle sandbox wakes once for all of them.
ENTRY int64_t wait_hook(int64_t deadline, int64_t now) {
  if (deadline <= now) return 0;
  int64_t recheck = RECHECK_MILLIS - (uint64_t)tsc() / CONTROL->cycles_per_milli % RECHECK_MILLIS;
  if (recheck < LEAST_RECHECK_MILLIS) recheck += RECHECK_MILLIS;
  int64_t rate = FRESH(timeline.rate), wait = rate ? scale(deadline - now, UNIT_RATE, rate) : INT64_MAX;
  return wait < recheck * MILLI ? wait : recheck * MILLI;
}

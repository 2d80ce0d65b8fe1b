// Watches a guest's clocks from inside while they are frozen or steered. Times are printed as JSON, in nanoseconds.
//
//   witness spin             reads both clocks, both ways, in a tight loop until /stop appears, and tells of each freeze
//   witness order            reads as `spin` does, at any rate, and tells only what has passed in the end
//   witness timers           starts a sleep, a timerfd and a POSIX timer of 10 s, and tells when each fired, also by the TSC
//   witness waits SECONDS    starts a sleep, a timerfd and a poll of that length, and tells when each ended
//   witness minutes COUNT    tells what has passed whenever a timer of a minute wakes it, that many times
//   witness speed            tells how long one reading of the clock takes, by vDSO and by system call
//   witness cycles           tells how far the TSC counts in a millisecond, at the rate 1
//   witness rate CYCLES      for each line `vdso` or `syscall`, tells how many such readings fit in that many cycles
//   witness dates            adds each date that it reads to /dates, in seconds, from its first instruction on
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

enum { TIMER_SECONDS = 10, UNINTERRUPTED_CYCLES = 2000000, CALIBRATION_NANOS = 500000000, SHORTEST_FREEZE_NANOS = 3000000 };

static long long read_clock(clockid_t clock, int by_system_call) {
  struct timespec time = {0};
  if (by_system_call)
    syscall(SYS_clock_gettime, clock, &time);
  else
    clock_gettime(clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void announce(void) {
  puts("\"started\"");
  fflush(stdout);
}

// Both clocks, and the TSC, which runs on during a freeze.
struct moment {
  long long clock[2], tsc;
};

static long long steps_back;

static long long last[2];

// Reads both clocks both ways, and returns the first reading of the date.
static long long read_round(void) {
  long long first = 0;
  for (int i = 0; i < 4; i++) {
    long long now = read_clock(i & 1, i & 2);
    steps_back += now < last[i & 1];
    last[i & 1] = now;
    if (i == 0) first = now;
  }
  return first;
}

// Reads until a round was not interrupted and saw the clocks run.
static struct moment next_moment(void) {
  for (;;) {
    long long tsc = __builtin_ia32_rdtsc(), first = read_round();
    if ((long long)__builtin_ia32_rdtsc() - tsc < UNINTERRUPTED_CYCLES && last[0] > first)
      return (struct moment){{last[0], last[1]}, tsc};
  }
}

static double nanos_per_cycle;

// Measures the TSC's rate, and returns the moment at which that was done.
static struct moment calibrate(void) {
  struct moment start = next_moment(), end;
  do end = next_moment();
  while (end.clock[1] - start.clock[1] < CALIBRATION_NANOS);
  nanos_per_cycle = (double)(end.clock[1] - start.clock[1]) / (end.tsc - start.tsc);
  return end;
}

static int spin(void) {
  struct moment before = calibrate();
  announce();
  for (long long rounds = 0; rounds % 100 || access("/stop", F_OK) != 0; rounds++) {
    struct moment now = next_moment();
    long long wall = now.clock[0] - before.clock[0], monotonic = now.clock[1] - before.clock[1];
    long long real = (now.tsc - before.tsc) * nanos_per_cycle;
    before = now;
    // A wait for the processor shows on the clocks too, to within the error of the rate.
    if (real - monotonic < SHORTEST_FREEZE_NANOS + monotonic / 50) continue;
    printf("{\"real\":%lld,\"wall\":%lld,\"monotonic\":%lld}\n", real, wall, monotonic);
    fflush(stdout);
  }
  return printf("{\"stepsBack\":%lld}\n", steps_back) < 0;
}

static struct moment armed;
static const struct itimerspec DELAY = {.it_value = {TIMER_SECONDS, 0}};

static void *fired(const char *name) {
  long long wall = read_clock(CLOCK_REALTIME, 0) - armed.clock[0], monotonic = read_clock(CLOCK_MONOTONIC, 0) - armed.clock[1];
  long long real = ((long long)__builtin_ia32_rdtsc() - armed.tsc) * nanos_per_cycle;
  printf("{\"timer\":\"%s\",\"real\":%lld,\"wall\":%lld,\"monotonic\":%lld}\n", name, real, wall, monotonic);
  return NULL;
}

static void *await_sleep(void *started) {
  pthread_barrier_wait(started);
  return sleep(TIMER_SECONDS) == 0 ? fired("sleep") : NULL;
}

static void *await_timerfd(void *timer) {
  long long expirations;
  return read(*(int *)timer, &expirations, sizeof expirations) > 0 ? fired("timerfd") : NULL;
}

static int timers(void) {
  sigset_t alarm;
  timer_t posix;
  pthread_t sleeper, reader;
  pthread_barrier_t started;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &alarm, NULL);
  pthread_barrier_init(&started, NULL, 2);
  int timer = timerfd_create(CLOCK_REALTIME, 0);

  armed = calibrate();
  if (timerfd_settime(timer, 0, &DELAY, NULL) != 0 || timer_create(CLOCK_MONOTONIC, NULL, &posix) != 0 ||
      timer_settime(posix, 0, &DELAY, NULL) != 0 || pthread_create(&sleeper, NULL, await_sleep, &started) != 0 ||
      pthread_create(&reader, NULL, await_timerfd, &timer) != 0)
    return 1;
  pthread_barrier_wait(&started);
  announce();

  while (sigwaitinfo(&alarm, NULL) != SIGALRM)
    if (errno != EINTR) return 1;  // a pause interrupts this call, as SIGSTOP does on Linux
  fired("posix");
  return pthread_join(sleeper, NULL) || pthread_join(reader, NULL);
}

// Needs no running clock, unlike calibrate().
static void arm(void) { armed = (struct moment){.clock = {read_clock(CLOCK_REALTIME, 0), read_clock(CLOCK_MONOTONIC, 0)}}; }

static int tell_passed(const char *name) {
  printf("{\"timer\":\"%s\",\"wall\":%lld,\"monotonic\":%lld}\n", name, read_clock(CLOCK_REALTIME, 0) - armed.clock[0],
         read_clock(CLOCK_MONOTONIC, 0) - armed.clock[1]);
  return fflush(stdout) != 0;
}

static int order(void) {
  // Most steps back would be over by the time that a system call returns.
  enum { VDSO_READS = 200 };
  arm();
  read_round();
  announce();
  for (long long rounds = 0; rounds % 100 || access("/stop", F_OK) != 0; rounds++) {
    for (int i = 0; i < VDSO_READS; i++) {
      long long now = read_clock(i & 1, 0);
      steps_back += now < last[i & 1];
      last[i & 1] = now;
    }
    read_round();
  }
  printf("{\"stepsBack\":%lld}\n", steps_back);
  return tell_passed("order");
}

struct wait {
  const char *name;
  int seconds;
  atomic_int thread;
};

static void *await_wait(void *argument) {
  struct wait *wait = argument;
  long long expirations;
  int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  if (timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {wait->seconds, 0}}, NULL) != 0) exit(1);
  wait->thread = gettid();
  int failed = strcmp(wait->name, "sleep") == 0  ? sleep(wait->seconds) != 0
               : strcmp(wait->name, "poll") == 0 ? poll(NULL, 0, wait->seconds * 1000) != 0
                                                 : read(timer, &expirations, sizeof expirations) < 0;
  if (failed || tell_passed(wait->name)) exit(1);
  return NULL;
}

// One that has ended counts too.
static int is_asleep(int thread) {
  char path[64], state = 'S';
  snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
  FILE *stat = fopen(path, "r");
  if (!stat) return 1;
  int found = fscanf(stat, "%*d %*s %c", &state);
  fclose(stat);
  return found != 1 || state == 'S';
}

static int waits(int seconds) {
  enum { WAITS = 3 };
  static struct wait all[WAITS] = {{.name = "sleep"}, {.name = "timerfd"}, {.name = "poll"}};
  pthread_t threads[WAITS];
  arm();
  flockfile(stdout);  // so that the announcement comes first
  for (int i = 0; i < WAITS; i++) {
    all[i].seconds = seconds;
    if (pthread_create(&threads[i], NULL, await_wait, &all[i]) != 0) exit(1);
    while (!all[i].thread || !is_asleep(all[i].thread)) sched_yield();
  }
  announce();
  funlockfile(stdout);
  for (int i = 0; i < WAITS; i++) pthread_join(threads[i], NULL);
  return 0;
}

static int minutes(int count) {
  long long expirations;
  int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  arm();
  if (timerfd_settime(timer, 0, &(struct itimerspec){{60, 0}, {60, 0}}, NULL) != 0) return 1;
  announce();
  for (; count > 0; count -= expirations)
    if (read(timer, &expirations, sizeof expirations) < 0 || tell_passed("minute")) return 1;
  return 0;
}

// The quickest of many batches, which a busy node cannot spoil.
static long long cost(int by_system_call) {
  enum { BATCHES = 30, READS = 50 };
  long long quickest = -1;
  for (int batch = 0; batch < BATCHES; batch++) {
    long long start = read_clock(CLOCK_MONOTONIC, 0);
    for (int i = 0; i < READS; i++) read_clock(CLOCK_REALTIME, by_system_call);
    long long took = read_clock(CLOCK_MONOTONIC, 0) - start;
    if (quickest < 0 || took < quickest) quickest = took;
  }
  return quickest / READS;
}

static int cycles(void) {
  calibrate();
  return printf("%.0f\n", 1e6 / nanos_per_cycle) < 0;
}

static int ascending(const void *one, const void *other) {
  long long difference = *(const long long *)one - *(const long long *)other;
  return (difference > 0) - (difference < 0);
}

// By the median reading, timed by the TSC, since the clocks may run at any rate. One by the vDSO is too short to time alone.
static int rate(int by_system_call, long long cycles_per_milli) {
  enum { TIMINGS = 1000 };
  static long long took[TIMINGS];
  int batch = by_system_call ? 1 : 100;
  for (int timing = 0; timing < TIMINGS; timing++) {
    long long start = __builtin_ia32_rdtsc();
    for (int i = 0; i < batch; i++) read_clock(CLOCK_REALTIME, by_system_call);
    took[timing] = __builtin_ia32_rdtsc() - start;
  }
  qsort(took, TIMINGS, sizeof *took, ascending);
  return printf("%.2f\n", (double)batch * cycles_per_milli / took[TIMINGS / 2]) < 0 || fflush(stdout) != 0;
}

static int rates(long long cycles_per_milli) {
  char way[16];
  while (fgets(way, sizeof way, stdin))
    if (rate(strcmp(way, "syscall\n") == 0, cycles_per_milli)) return 1;
  return 0;
}

static int dates(void) {
  for (long long noted = 0;; sched_yield()) {
    long long now = read_clock(CLOCK_REALTIME, 0) / 1000000000;
    FILE *file = now == noted ? NULL : fopen("/dates", "a");
    if (file && (fprintf(file, "%lld\n", now) < 0) + (fclose(file) != 0)) return 1;
    noted = now;
  }
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "spin") == 0) return spin();
  if (argc == 2 && strcmp(argv[1], "timers") == 0) return timers();
  if (argc == 2 && strcmp(argv[1], "speed") == 0) return printf("{\"vdso\":%lld,\"syscall\":%lld}\n", cost(0), cost(1)) < 0;
  if (argc == 2 && strcmp(argv[1], "order") == 0) return order();
  if (argc == 3 && strcmp(argv[1], "waits") == 0) return waits(atoi(argv[2]));
  if (argc == 3 && strcmp(argv[1], "minutes") == 0) return minutes(atoi(argv[2]));
  if (argc == 2 && strcmp(argv[1], "cycles") == 0) return cycles();
  if (argc == 3 && strcmp(argv[1], "rate") == 0) return rates(atoll(argv[2]));
  if (argc == 2 && strcmp(argv[1], "dates") == 0) return dates();
  fputs("usage: witness spin | order | timers | waits SECONDS | minutes COUNT | speed | cycles | rate CYCLES | dates\n", stderr);
  return 2;
}

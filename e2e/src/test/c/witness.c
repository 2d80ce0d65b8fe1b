// Watches a guest's clocks from inside while it is paused. Times are printed as JSON, in nanoseconds.
//
//   witness spin     reads both clocks, both ways, in a tight loop until /stop appears, and tells of each freeze
//   witness timers   starts a sleep, a timerfd and a POSIX timer of 10 s, and tells when each fired, also by the TSC
//   witness speed    tells how long one reading of the clock takes, by vDSO and by system call
//   witness rate WAY tells how many readings by `vdso` or by `syscall` fit in a millisecond
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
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

// Reads both clocks both ways, until a round was not interrupted and saw the clocks run.
static struct moment next_moment(void) {
  static long long last[2];
  for (;;) {
    long long tsc = __builtin_ia32_rdtsc(), first = 0;
    for (int i = 0; i < 4; i++) {
      long long now = read_clock(i & 1, i & 2);
      steps_back += now < last[i & 1];
      last[i & 1] = now;
      if (i == 0) first = now;
    }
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

static int rate(int by_system_call) {
  enum { BATCH = 1000, SPAN_NANOS = 300000000 };
  long long start = read_clock(CLOCK_MONOTONIC, 0), reads = 0, took;
  do {
    for (int i = 0; i < BATCH; i++) read_clock(CLOCK_REALTIME, by_system_call);
    reads += BATCH;
  } while ((took = read_clock(CLOCK_MONOTONIC, 0) - start) < SPAN_NANOS);
  return printf("%.2f\n", reads * 1e6 / took) < 0;
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "spin") == 0) return spin();
  if (argc == 2 && strcmp(argv[1], "timers") == 0) return timers();
  if (argc == 2 && strcmp(argv[1], "speed") == 0) return printf("{\"vdso\":%lld,\"syscall\":%lld}\n", cost(0), cost(1)) < 0;
  if (argc == 3 && strcmp(argv[1], "rate") == 0) return rate(strcmp(argv[2], "syscall") == 0);
  fputs("usage: witness spin | timers | speed | rate WAY\n", stderr);
  return 2;
}

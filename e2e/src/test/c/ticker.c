// A process to save and restore. It sleeps in a loop, and after each round rewrites /tmp/ticker with what it has seen, as
// JSON, in nanoseconds. A periodic timer, a long sleep, and a wait and a timer for a date run beside it, all on the wall
// clock.
//
//   ticker [MIB]   first fills that much memory
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

static const struct timespec ROUND = {0, 200000000}, DAY = {86400, 0};
static atomic_int woke, arrived;
static volatile long *memory;

static long long now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void *sleep_a_day(void *unused) {
  clock_nanosleep(CLOCK_REALTIME, 0, &DAY, NULL);
  woke = 1;
  return unused;
}

static struct timespec hundredth_day(void) { return (struct timespec){time(NULL) + 100 * DAY.tv_sec, 0}; }

static void *await_a_date(void *unused) {
  struct timespec date = hundredth_day();
  clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &date, NULL);
  arrived = 1;
  return unused;
}

int main(int argc, char **argv) {
  long words = argc > 1 ? (atol(argv[1]) << 20) / sizeof *memory : 0, step = 4096 / sizeof *memory;
  if (!(memory = malloc((words + 1) * sizeof *memory))) return 1;
  for (long at = 0; at < words; at += step) memory[at] = at + 1;

  pthread_t sleeper;
  int timer = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK);
  long long born = now(CLOCK_MONOTONIC), ticks = 0, more, identity;
  if (timerfd_settime(timer, 0, &(struct itimerspec){ROUND, ROUND}, NULL) != 0) return 1;
  int alarm = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK), rang = 0;
  if (timerfd_settime(alarm, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = hundredth_day()}, NULL) != 0) return 1;
  if (pthread_create(&sleeper, NULL, sleep_a_day, NULL) != 0) return 1;
  if (pthread_create(&sleeper, NULL, await_a_date, NULL) != 0 || getentropy(&identity, sizeof identity) != 0) return 1;
  for (long long rounds = 0;; rounds++) {
    long probed = words ? rounds * 7919 * step % words : 0;
    if (words && memory[probed] != probed + 1) return 2;
    long long before = now(CLOCK_MONOTONIC);
    if (read(timer, &more, sizeof more) > 0) ticks += more;
    if (read(alarm, &more, sizeof more) > 0) rang = 1;
    long long booted = now(CLOCK_BOOTTIME), suspended = booted - now(CLOCK_MONOTONIC);
    FILE *out = fopen("/tmp/ticker.next", "w");
    if (!out) return 1;
    fprintf(out, "{\"identity\":%lld,\"arrived\":%d,\"rang\":%d,\"suspended\":%lld,", identity, (int)arrived, rang, suspended);
    fprintf(out, "\"rounds\":%lld,\"ticks\":%lld,\"woke\":%d,\"ageBefore\":%lld,\"age\":%lld,\"wall\":%lld}\n", rounds, ticks,
            (int)woke, before - born, now(CLOCK_MONOTONIC) - born, now(CLOCK_REALTIME));
    if (fclose(out) != 0 || rename("/tmp/ticker.next", "/tmp/ticker") != 0) return 1;
    nanosleep(&ROUND, NULL);
  }
}

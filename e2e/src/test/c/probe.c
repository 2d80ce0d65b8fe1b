// Reads the guest's clocks in every way that the clock's contract names. Times are printed as JSON, in nanoseconds.
//
//   probe look [FOLDER...]   every clock, and the time of a file written in each folder
//   probe serve              answers each line on stdin with the time by vDSO, to be compared with the node's
//   probe set                tries to set the clock
//   probe sleep SECONDS      how long a sleep takes on each clock, and its CPU time
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static const long long SECOND = 1000000000;

static long long nanos(struct timespec time) { return time.tv_sec * SECOND + time.tv_nsec; }

static long long by_vdso(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return nanos(time);
}

static long long by_system_call(clockid_t clock) {
  struct timespec time = {0};
  syscall(SYS_clock_gettime, clock, &time);
  return nanos(time);
}

static long long boot_time(void) {
  long long seconds = -1;
  char line[4096];
  FILE *stat = fopen("/proc/stat", "r");
  if (!stat) return -1;
  while (fgets(line, sizeof line, stat) && sscanf(line, "btime %lld", &seconds) != 1) {
  }
  fclose(stat);
  return seconds * SECOND;
}

static long long time_of_new_file(const char *folder) {
  char path[4096];
  struct stat written;
  snprintf(path, sizeof path, "%s/probe-XXXXXX", folder);
  int file = mkstemp(path);
  if (file < 0 || write(file, ".", 1) != 1 || fsync(file) != 0 || close(file) != 0 || stat(path, &written) != 0) {
    perror(path);
    exit(1);
  }
  return nanos(written.st_mtim);
}

static int look(char **folders) {
  struct timeval of_day;
  gettimeofday(&of_day, NULL);
  printf("{\"gettimeofday\":%lld,\"time\":%lld", of_day.tv_sec * SECOND + of_day.tv_usec * 1000, time(NULL) * SECOND);
  printf(",\"vdso\":%lld,\"syscall\":%lld", by_vdso(CLOCK_REALTIME), by_system_call(CLOCK_REALTIME));
  printf(",\"monotonicVdso\":%lld,\"monotonicSyscall\":%lld", by_vdso(CLOCK_MONOTONIC), by_system_call(CLOCK_MONOTONIC));
  printf(",\"boottime\":%lld,\"btime\":%lld,\"files\":{", by_vdso(CLOCK_BOOTTIME), boot_time());
  for (char **folder = folders; *folder; folder++)
    printf("%s\"%s\":%lld", folder == folders ? "" : ",", *folder, time_of_new_file(*folder));
  return puts("}}") < 0;
}

static int serve(void) {
  char line[64];
  while (fgets(line, sizeof line, stdin)) {
    printf("%lld\n", by_vdso(CLOCK_REALTIME));
    fflush(stdout);
  }
  return 0;
}

static const char *outcome(long result) { return result == 0 ? "OK" : strerrorname_np(errno); }

static int set(void) {
  printf("{\"settimeofday\":\"%s\"", outcome(syscall(SYS_settimeofday, &(struct timeval){1000000000, 0}, NULL)));
  printf(",\"clock_settime\":\"%s\"}\n", outcome(clock_settime(CLOCK_REALTIME, &(struct timespec){1000000000, 0})));
  return 0;
}

static int timed_sleep(int seconds) {
  long long wall = by_vdso(CLOCK_REALTIME), monotonic = by_vdso(CLOCK_MONOTONIC), boot = by_vdso(CLOCK_BOOTTIME);
  long long cpu = by_system_call(CLOCK_PROCESS_CPUTIME_ID);
  sleep(seconds);
  return printf("{\"wall\":%lld,\"monotonic\":%lld,\"boottime\":%lld,\"cpu\":%lld}\n", by_vdso(CLOCK_REALTIME) - wall,
                by_vdso(CLOCK_MONOTONIC) - monotonic, by_vdso(CLOCK_BOOTTIME) - boot,
                by_system_call(CLOCK_PROCESS_CPUTIME_ID) - cpu) < 0;
}

int main(int argc, char **argv) {
  if (argc >= 2 && strcmp(argv[1], "look") == 0) return look(argv + 2);
  if (argc == 2 && strcmp(argv[1], "serve") == 0) return serve();
  if (argc == 2 && strcmp(argv[1], "set") == 0) return set();
  if (argc == 3 && strcmp(argv[1], "sleep") == 0) return timed_sleep(atoi(argv[2]));
  fputs("usage: probe look [FOLDER...] | serve | set | sleep SECONDS\n", stderr);
  return 2;
}

// The inside of the node's self-test.
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "guest.h"

// Its length is the count of rounds, which a reader can never see half written.
static const char ROUNDS[] = "/rounds";

static long long nanos(struct timespec time) { return time.tv_sec * 1000000000LL + time.tv_nsec; }

static int append_byte(const char *path) {
  FILE *file = fopen(path, "a");
  if (!file) return -1;
  fputc('.', file);
  return fclose(file);
}

int tick(void) {
  // A sleep on the wall clock, which is the kind that a restore at another date would stall.
  while (append_byte(ROUNDS) == 0) syscall(SYS_clock_nanosleep, CLOCK_REALTIME, 0, &(struct timespec){0, 50000000}, NULL);
  perror(ROUNDS);
  return 1;
}

int look(void) {
  struct timespec vdso, direct, monotonic;
  struct stat written, rounds = {0};
  if (append_byte("/written") != 0 || stat("/written", &written) != 0) {
    perror("/written");
    return 1;
  }
  stat(ROUNDS, &rounds);
  syscall(SYS_clock_gettime, CLOCK_REALTIME, &direct);
  clock_gettime(CLOCK_MONOTONIC, &monotonic);
  clock_gettime(CLOCK_REALTIME, &vdso);
  return printf("{\"vdso\":%lld,\"syscall\":%lld,\"file\":%lld,\"monotonic\":%lld,\"rounds\":%lld}\n", nanos(vdso),
                nanos(direct), nanos(written.st_mtim), nanos(monotonic), (long long)rounds.st_size) < 0;
}

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "checkpoint.h"

enum { DESCRIPTORS_MAX = 256, EXIT_KERNEL_TOO_OLD = 3 };

static void grow_to_the_end(int file) {
  off_t size = 0;
  for (off_t step = (off_t)1 << 62; step > 0; step /= 2)
    if (lseek(file, size + step, SEEK_SET) >= 0) size += step;
  if (ftruncate(file, 0) != 0 || ftruncate(file, size) != 0) perror("cannot grow a file of the checkpoint");
}

// gVisor cannot be told to give up a checkpoint, but it resumes its guest after a failed write. The process that started the
// checkpoint shares its open files with the sentry, so those are made to append, and grown until nothing more fits.
int spoil(int pid, const char *folder) {
  if (syscall(SYS_pidfd_getfd, -1, 0, 0) < 0 && errno == ENOSYS) {
    fputs("reaching the checkpoint's files takes Linux 5.6\n", stderr);
    return EXIT_KERNEL_TOO_OLD;
  }
  int process = (int)syscall(SYS_pidfd_open, pid, 0), spoiled = 0;
  for (int number = 0; process >= 0 && number < DESCRIPTORS_MAX; number++) {
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/fd/%d", pid, number);
    if (readlink(link, path, sizeof path - 1) < 0 || !strstr(path, folder)) continue;
    int file = (int)syscall(SYS_pidfd_getfd, process, number, 0);
    if (file < 0 || fcntl(file, F_SETFL, O_APPEND) != 0) continue;
    unlink(path);  // or its size would count against the snapshots' limits
    grow_to_the_end(file);
    spoiled++;
  }
  if (spoiled == 0) fputs("cannot reach the checkpoint's files\n", stderr);
  return spoiled == 0;
}

// The guest's memory and its containers' own files are sparse files that the sentry holds open.
int weigh(int sentry) {
  char pattern[64];
  glob_t found;
  long long bytes = 0;
  snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", sentry);
  if (glob(pattern, GLOB_NOSORT, NULL, &found) != 0) return 1;
  for (size_t i = 0; i < found.gl_pathc; i++) {
    char path[PATH_MAX] = "";
    struct stat status;
    if (readlink(found.gl_pathv[i], path, sizeof path - 1) < 0) continue;
    if ((strstr(path, "/memfd:runsc-memory") || strstr(path, "/.gvisor.filestore.")) && stat(found.gl_pathv[i], &status) == 0)
      bytes += status.st_blocks * 512LL;
  }
  globfree(&found);
  return printf("%lld\n", bytes) < 0;
}

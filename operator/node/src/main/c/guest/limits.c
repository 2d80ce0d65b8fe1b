#include <stdio.h>

#include "guest.h"

static bool put(const char *path, const char *value) {
  FILE *file = fopen(path, "r+");
  if (!file) return false;
  fputs(value, file);
  return fclose(file) == 0;
}

int show_limits(const char *memory, const char *quota, const char *period) {
  bool shown = put("/sys/fs/cgroup/memory/memory.limit_in_bytes", memory) &&
               put("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota) && put("/sys/fs/cgroup/cpu/cpu.cfs_period_us", period);
  return shown ? 0 : 1;
}

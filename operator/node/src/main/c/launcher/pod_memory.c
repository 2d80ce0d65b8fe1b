#include "pod_memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

enum { STAT_MAX = 8192, V1_KERNEL_COUNTED = 8 << 20, V2_QUIET_NANOS = 100000000 };
static const long long NO_LIMIT = 1LL << 62;  // cgroup v1 writes it as the largest number of whole pages

static bool has_memory(const struct pod_memory *pod) { return pod_memory_usage(pod) > 0; }

// The sentry is in the pod's cgroup or in a child of it, which is named for the sandbox's id.
bool pod_memory_find(struct pod_memory *pod, pid_t sentry) {
  char path[PATH_MAX], lines[STAT_MAX], *rest = lines;
  path_of(path, "/proc/%d/cgroup", sentry);
  if (read_file(path, lines, sizeof lines) < 0) return false;
  for (char *line; (line = strsep(&rest, "\n"));) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    char *name = line ? strrchr(line, '/') : NULL;
    if (!name || (*controllers && strcmp(controllers, "memory") != 0)) continue;
    if (!strstr(name, "pod")) *name = '\0';
    name = strrchr(line, '/');
    *pod = (struct pod_memory){.is_v2 = !*controllers, .alarm.fd = -1};
    path_of(pod->folder, "/sys/fs/cgroup/%s%s", controllers, line);
    if (name && strstr(name, "pod") && has_memory(pod)) return true;
  }
  return false;
}

static const char *file_of(char path[PATH_MAX], const struct pod_memory *pod, const char *v1, const char *v2) {
  path_of(path, "%s/%s", pod->folder, pod->is_v2 ? v2 : v1);
  return path;
}

static long long number_in(const struct pod_memory *pod, const char *v1, const char *v2) {
  char path[PATH_MAX], text[32];
  return read_file(file_of(path, pod, v1, v2), text, sizeof text) < 0 ? 0 : strtoll(text, NULL, 10);
}

long long pod_memory_limit(const struct pod_memory *pod) {
  long long limit = number_in(pod, "memory.limit_in_bytes", "memory.max");
  return limit < NO_LIMIT ? limit : 0;
}

// Below what the pod holds, v1 refuses, and v2 kills.
bool pod_memory_set_limit(const struct pod_memory *pod, long long limit) {
  char path[PATH_MAX];
  return write_number(file_of(path, pod, "memory.limit_in_bytes", "memory.max"), 0, limit);
}

// Fails if that would kill. Dirty caches take a while to be freed.
bool pod_memory_shrink(const struct pod_memory *pod, long long limit) {
  char path[PATH_MAX];
  if (!pod->is_v2) return pod_memory_set_limit(pod, limit);
  if (pod_memory_usage(pod) > limit) write_number(file_of(path, pod, "", "memory.high"), 0, limit);
  bool shrunk = pod_memory_usage(pod) <= limit && pod_memory_set_limit(pod, limit);
  write_number(file_of(path, pod, "", "memory.high"), 0, LONG_MAX);
  return shrunk;
}

long long pod_memory_usage(const struct pod_memory *pod) {
  return number_in(pod, "memory.usage_in_bytes", "memory.current");
}

static long long stat_of(const char *stat, const char *name) {
  const char *line = strstr(stat, name);
  return line ? strtoll(line + strlen(name), NULL, 10) : 0;
}

long long pod_memory_held(const struct pod_memory *pod) {
  char path[PATH_MAX], stat[STAT_MAX];
  if (read_file(file_of(path, pod, "memory.stat", "memory.stat"), stat, sizeof stat) < 0) return 0;
  if (pod->is_v2)
    return pod_memory_usage(pod) - stat_of(stat, "\nactive_file ") - stat_of(stat, "\ninactive_file ") -
           stat_of(stat, "\nslab_reclaimable ");
  // v1 does not tell the kernel's caches from what it needs, and no process may die for a cache.
  long long kernel = number_in(pod, "memory.kmem.usage_in_bytes", "");
  return stat_of(stat, "\ntotal_rss ") + stat_of(stat, "\ntotal_shmem ") +
         (kernel < V1_KERNEL_COUNTED ? kernel : V1_KERNEL_COUNTED);
}

static int watch_usage_v1(const struct pod_memory *pod, long long usage) {
  char path[PATH_MAX];
  int event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  int watched = open(file_of(path, pod, "memory.usage_in_bytes", ""), O_RDONLY | O_CLOEXEC);
  int control = open(file_of(path, pod, "cgroup.event_control", ""), O_WRONLY | O_CLOEXEC);
  if (control >= 0) {
    dprintf(control, "%d %d %lld", event, watched, usage);
    close(control);
  }
  if (watched >= 0) close(watched);
  return event;
}

// v2 has no bare threshold. At memory.high it frees caches, slows the pod down and counts an event. systemd resets that
// file when it reloads. Writing it waits until the caches are freed, so that is done only if it differs.
void pod_memory_set_alarm(struct pod_memory *pod, long long usage) {
  char path[PATH_MAX], ignored[STAT_MAX];
  if (usage != pod->alarm_at) {
    pod_memory_clear_alarm(pod);
    pod->alarm_at = usage;
    pod->alarm.events = pod->is_v2 ? POLLPRI : POLLIN;
    pod->alarm.fd = pod->is_v2 ? open(file_of(path, pod, "", "memory.events"), O_RDONLY | O_CLOEXEC) : watch_usage_v1(pod, usage);
  }
  if (pod->is_v2) {
    if (llabs(number_in(pod, "", "memory.high") - usage) >= getpagesize())
      write_number(file_of(path, pod, "", "memory.high"), 0, usage);
    lseek(pod->alarm.fd, 0, SEEK_SET);
  }
  read_all(pod->alarm.fd, ignored, sizeof ignored);
}

void pod_memory_clear_alarm(struct pod_memory *pod) {
  char path[PATH_MAX];
  if (pod->alarm.fd < 0) return;
  if (pod->is_v2) write_number(file_of(path, pod, "", "memory.high"), 0, LONG_MAX);
  close(pod->alarm.fd);
  pod->alarm.fd = -1;
  pod->alarm_at = 0;
}

// v1 rings only when the usage crosses the threshold, and caches can keep it above. v2 rings at most every 10 ms.
bool pod_memory_alarm_may_be_late(const struct pod_memory *pod) {
  return pod->is_v2 ? nanos(CLOCK_MONOTONIC) - pod->rang_at < V2_QUIET_NANOS : pod_memory_usage(pod) >= pod->alarm_at;
}

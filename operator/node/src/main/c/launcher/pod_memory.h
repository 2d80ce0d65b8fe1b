// The memory cgroup of a pod on the node, under cgroup v1 or v2. Sizes are in bytes.
#pragma once
#include <poll.h>

#include "launcher.h"

struct pod_memory {
  char folder[PATH_MAX];
  bool is_v2;
  struct pollfd alarm;  // ready when the usage may have reached `alarm_at`
  long long alarm_at;
  long long rang_at;  // on the monotonic clock
};

bool pod_memory_find(struct pod_memory *pod, pid_t sentry);
long long pod_memory_limit(const struct pod_memory *pod);  // 0 if there is none
bool pod_memory_set_limit(const struct pod_memory *pod, long long limit);
bool pod_memory_shrink(const struct pod_memory *pod, long long limit);
long long pod_memory_usage(const struct pod_memory *pod);
long long pod_memory_held(const struct pod_memory *pod);  // what the node cannot take back without killing
void pod_memory_set_alarm(struct pod_memory *pod, long long usage);
void pod_memory_clear_alarm(struct pod_memory *pod);
bool pod_memory_alarm_may_be_late(const struct pod_memory *pod);

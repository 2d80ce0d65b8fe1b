// Shows a container its own limits in its cgroup files, from which runtimes such as the JVM size themselves. gVisor
// enforces none of them: the pod's cgroup on the node does.
//
// The file `shows-limits` in the sandbox's folder says that some container has had limits.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "launcher.h"

enum { USUAL_PERIOD = 100000, NUMBER_MAX = 24, RESOURCES_MAX = 16384 };

struct limits {
  char memory[NUMBER_MAX], quota[NUMBER_MAX], period[NUMBER_MAX];
};

// False if the files can stay as they are.
static bool limits_in(const struct call *call, const char *json, struct limits *limits) {
  long long memory = json_number(json, "\"memory\":{\"limit\":");
  long long quota = json_number(json, "\"quota\":"), period = json_number(json, "\"period\":");
  snprintf(limits->memory, NUMBER_MAX, "%lld", memory > 0 ? memory : LLONG_MAX);
  snprintf(limits->quota, NUMBER_MAX, "%lld", quota > 0 ? quota : -1);
  snprintf(limits->period, NUMBER_MAX, "%lld", period > 0 ? period : USUAL_PERIOD);
  if (memory > 0 || quota > 0) sandbox_mark(call, "shows-limits", true);
  return sandbox_has(call, "shows-limits");
}

static pid_t write_to_root(const struct call *call, const struct plan *plan, char *controller, char *file, char *value) {
  pid_t child = fork_or_fail();
  if (child > 0) return child;
  release_stdio();
  runsc_become(call, plan, (char *[]){"write-control", (char *)call->sandbox, controller, "/", file, value, NULL});
}

// A container's cgroup begins as a copy of the root's, and the kubelet starts one container at a time. So its first
// program already finds the values.
void limits_prepare(const struct call *call, const struct plan *plan, const char *config) {
  struct limits limits;
  if (!limits_in(call, config, &limits) || restore_is_unfinished(call, plan)) return;
  pid_t writers[] = {write_to_root(call, plan, "memory", "memory.limit_in_bytes", limits.memory),
                     write_to_root(call, plan, "cpu", "cpu.cfs_quota_us", limits.quota),
                     write_to_root(call, plan, "cpu", "cpu.cfs_period_us", limits.period)};
  for (size_t i = 0; i < sizeof writers / sizeof *writers; i++) exit_code_of(writers[i]);
}

// From inside, because a restored container's cgroup still has the name of its source.
static void show(const struct call *call, const struct plan *plan, const char *id, const char *json) {
  struct limits limits;
  if (limits_in(call, json, &limits))
    helper_run(call, plan, id, (char *[]){"show-limits", limits.memory, limits.quota, limits.period, NULL});
}

void limits_refresh(const struct call *call, const struct plan *plan) {
  struct containers containers;
  containers_find(call, &containers);
  for (int i = 0; i < containers.count; i++) {
    char bundle[PATH_MAX];
    path_of(bundle, "%s/../%s", call->bundle, containers.ids[i]);
    const char *config = config_read(bundle);
    if (config) show(call, plan, containers.ids[i], config);
  }
}

// runsc makes an empty cgroup for each container, and cgroup v1 refuses the pod a lower quota than a child of it has.
static void resize_empty_cgroup(const struct call *call, const char *resources) {
  char path[PATH_MAX];
  const char *name = json_after(call->config, "\"cgroupsPath\":\"");
  long long quota = json_number(resources, "\"quota\":");
  if (!name || quota == 0) return;
  path_of(path, "/sys/fs/cgroup/cpu%.*s/cpu.cfs_quota_us", (int)strcspn(name, "\""), name);
  write_number(path, 0, quota);
}

// The shim sends the new resources on stdin. The kubelet resizes the pod's cgroup itself.
int limits_update(const struct call *call, const struct plan *plan) {
  char resources[RESOURCES_MAX];
  if (read_all(STDIN_FILENO, resources, sizeof resources) <= 0) return 0;
  resize_empty_cgroup(call, resources);
  if (!sandbox_has(call, "paused")) show(call, plan, call->id, resources);
  return 0;
}

// Reads the plan that the agent wrote for a sandbox: lines of "KEY VALUE". LaunchPlan.java is the other side.
// The first release refuses a key that it does not know, so newer facts are files beside the plan.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "launcher.h"

const char *run_folder(void) {
  const char *folder = getenv("SANDGLASS_RUN_FOLDER");
  return folder ? folder : "/run/sandglass";
}

static bool parse_number(const char *text, long long *number, long long least, long long most) {
  char *end;
  *number = strtoll(text, &end, 10);
  return *end == '\0' && *number >= least && *number <= most;
}

static bool parse_line(struct plan *plan, const char *key, const char *value) {
  if (strcmp(key, "runsc") == 0) {
    plan->runsc = value;
    return value[0] == '/';
  }
  if (strcmp(key, "flag") == 0 && plan->flag_count < PLAN_FLAGS_MAX) {
    plan->flags[plan->flag_count++] = value;
    return true;
  }
  if (strcmp(key, "sentry") == 0) {
    long long pid;
    bool valid = parse_number(value, &pid, 2, INT_MAX);
    plan->sentry = (pid_t)pid;
    return valid;
  }
  if (strcmp(key, "sentry-start") == 0) return parse_number(value, &plan->sentry_start, 0, LLONG_MAX);
  if (strcmp(key, "control-page") == 0) return parse_number(value, &plan->control_page, 1, 1LL << 47);
  if (strcmp(key, "checkpoint") == 0) {
    plan->checkpoint = value;
    return value[0] == '/';
  }
  if (strcmp(key, "checkpoint-size") == 0) return parse_number(value, &plan->checkpoint_size, 1, INT_MAX);
  if (strcmp(key, "restores-files") == 0) {
    plan->restores_files = strcmp(value, "true") == 0;
    return true;
  }
  if (strcmp(key, "hide-net-sysctls") == 0) {
    plan->hide_net_sysctls = strcmp(value, "true") == 0;
    return true;
  }
  return false;
}

bool plan_parse(struct plan *plan) {
  char *rest = plan->text;
  for (char *line; (line = strsep(&rest, "\n")) && *line;) {
    const char *key = strsep(&line, " ");
    if (!line || !parse_line(plan, key, line)) return false;
  }
  return plan->runsc != NULL;
}

// False if the agent never accepted this sandbox, or has cleared it away after its end.
bool plan_load(struct plan *plan, const struct call *call) {
  memset(plan, 0, sizeof *plan);
  if (!call->sandbox[0]) return false;
  char path[PATH_MAX];
  sandbox_path(path, call, "plan");
  if (read_file(path, plan->text, sizeof plan->text) < 0) {
    if (errno == ENOENT) return false;
    fail("cannot read %s: %m", path);
  }
  if (!plan_parse(plan)) fail("%s is not a plan that this launcher understands", path);
  return true;
}

// Knows a pod's preStop hook among the commands for a paused sandbox. The hook must run even while no agent is there to
// hear of the pod's deletion. StopHooks.java is the other side.
//
// Files in the sandbox's folder:
//   stop-hooks        a line for each hook: the pod's grace period in seconds, a space, and the command as containerd writes it
//   stop-hook-until   when the grace period of a hook that has begun is over, in seconds of the monotonic clock
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "launcher.h"

enum { TEXT_MAX = 2 << 20 };

static long long seconds_now(void) { return nanos(CLOCK_MONOTONIC) / 1000000000; }

// Whether this exec is a hook. No pause is then allowed for the grace period.
bool stop_hook_admit(const struct call *call) {
  static char hooks[TEXT_MAX], process[TEXT_MAX];
  char path[PATH_MAX], *rest = hooks;
  const char *process_file = call_option(call, "--process");
  sandbox_path(path, call, "stop-hooks");
  if (!process_file || read_file(path, hooks, TEXT_MAX) < 0 || read_file(process_file, process, TEXT_MAX) < 0) return false;
  const char *asked = json_after(process, "\"args\":");
  for (char *line; asked && (line = strsep(&rest, "\n")) && *line;) {
    long grace = atol(strsep(&line, " "));
    if (!line || strncmp(asked, line, strlen(line)) != 0) continue;
    sandbox_path(path, call, "stop-hook-until");
    return write_number(path, O_CREAT | O_TRUNC, seconds_now() + grace);
  }
  return false;
}

bool stop_hook_may_be_running(const struct call *call) { return seconds_now() < sandbox_number(call, "stop-hook-until"); }

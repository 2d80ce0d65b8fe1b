// Runs a command in a container, for `kubectl exec`, a probe or a hook.
#include "launcher.h"

int command_run(const struct call *call, const struct plan *plan) {
  sandbox_await_capture(call);
  if (restore_holds_commands(call, plan)) fail("the sandbox is still being restored; wait until it is ready");
  if (sandbox_stays_paused(call, plan))
    fail("the sandbox is paused, so the command would hang; resume it first (spec.state: Running)");
  runsc_become(call, plan, call->command);
}

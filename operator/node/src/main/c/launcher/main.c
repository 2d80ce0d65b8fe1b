#include <string.h>
#include <unistd.h>

#include "launcher.h"

// The kubelet would take up to a second to notice. The start does not wait for the agent.
static void announce_start(const struct call *call) {
  if (sandbox_has(call, "started") || sandbox_has(call, "filling.ID")) return;
  sandbox_mark(call, "started", true);
  int agent = agent_connect(0);
  if (agent < 0) return;
  agent_tell(agent, "started\n%s\n", call->sandbox);
  close(agent);
}

static int start(const struct call *call, const struct plan *plan) {
  int code = call_is_for_sandbox(call) ? sandbox_start(call, plan) : container_start(call);
  if (code != 0) return code;
  if (call_is_for_sandbox(call)) {
    memory_guard_start(call, plan);
    port_forward_start(call, plan);
  }
  if (restore_ends_with_this_start(call, plan)) limits_refresh(call, plan);
  restore_confirm(call, plan);
  if (!call_is_for_sandbox(call)) announce_start(call);
  return 0;
}

static int serve_shim(const struct call *call, struct plan *plan) {
  if (call_verb_is(call, "create") && call_is_for_sandbox(call)) return sandbox_create(call);
  if (!plan_load(plan, call)) {
    if (call_verb_is(call, "delete")) return 0;
    fail("the sandbox of container %s does not exist", call->id);  // the shim looks for the last three words
  }
  if (call_verb_is(call, "create")) return container_create(call, plan);
  if (call_verb_is(call, "start")) return start(call, plan);
  if (call_verb_is(call, "kill")) return send_signal(call, plan);
  if (call_verb_is(call, "delete")) return delete_container(call, plan);
  if (call_verb_is(call, "pause") || call_verb_is(call, "resume"))
    fail("this would bypass the sandbox's clock; set the pod's sandglass.dev/state annotation instead");
  // runsc would only note the values, or fail: it refuses while paused, and release 20240729 lacks the verb.
  if (call_verb_is(call, "update") && !call_is_for_sandbox(call)) return limits_update(call, plan);
  if (call_verb_is(call, "exec")) return command_run(call, plan);
  runsc_become(call, plan, call->command);
}

int main(int argc, char **argv) {
  static struct call call;
  static struct plan plan;
  if (argc == 2 && strcmp(argv[1], "features") == 0) return print_features();
  call_parse(&call, argc, argv);
  if (call.log) return serve_shim(&call, &plan);
  if (!plan_load(&plan, &call)) fail("%s holds no plan", call.folder);
  return suspension_serve(&call, &plan);
}

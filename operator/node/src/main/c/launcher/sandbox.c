// Creates and starts a pod's sandbox.
#include <string.h>
#include <unistd.h>

#include "launcher.h"

enum { AGENT_PATIENCE_SECONDS = 5 };

int sandbox_create(const struct call *call) {
  if (strchr(call->root, '\n') || strchr(call->bundle, '\n')) fail("containerd's folders may not hold line breaks");
  int agent = agent_connect(AGENT_PATIENCE_SECONDS);
  if (agent < 0)
    fail("the node agent is not running, so this pod's clock cannot be set; see the sandglass-agent pod on this node");

  char problem[MESSAGE_MAX];
  struct plan plan;
  if (!agent_ask(agent, problem, "create\n%s\n%s\n%s\n", call->id, call->root, call->bundle)) fail("%s", problem);
  if (!plan_load(&plan, call)) fail("the node agent wrote no plan for this sandbox");

  // The sentry, a descendant of this process, waits in its hook until the agent has found it and set its clock.
  pid_t create = runsc_spawn(call, &plan, call->command);
  agent_tell(agent, "%d\n", create);
  int code = exit_code_of(create);
  bool clock_is_set = agent_answer(agent, problem);
  close(agent);
  if (code != 0 || clock_is_set) return code;

  runsc_run(call, &plan, (char *[]){"delete", "--force", (char *)call->id, NULL});
  fail("%s", problem);
}

int sandbox_start(const struct call *call, const struct plan *plan) {
  if (!plan->sentry) fail("this sandbox's clock has not been set");
  if (plan->hide_net_sysctls) hide_net_sysctls();
  return start_or_restore(call, plan);
}

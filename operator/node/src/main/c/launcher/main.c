#include <string.h>

#include "launcher.h"

static bool verb_is(const struct call *call, const char *verb) { return strcmp(call->command[0], verb) == 0; }

int main(int argc, char **argv) {
  static struct call call;
  static struct plan plan;
  call_parse(&call, argc, argv);
  bool for_sandbox = call_is_for_sandbox(&call);

  if (verb_is(&call, "create") && for_sandbox) return sandbox_create(&call);
  if (!plan_load(&plan, &call)) {
    if (verb_is(&call, "delete")) return 0;
    fail("the sandbox of container %s does not exist", call.id);  // the shim looks for the last three words
  }
  if (verb_is(&call, "create")) return container_create(&call, &plan);
  if (verb_is(&call, "start") && for_sandbox) sandbox_start(&call, &plan);
  if (verb_is(&call, "start")) return container_start(&call);
  if (verb_is(&call, "kill")) return send_signal(&call, &plan);
  if (verb_is(&call, "delete")) return delete_container(&call, &plan);
  runsc_become(&call, &plan, call.command);
}

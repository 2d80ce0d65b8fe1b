// Reads the command line, and finds out which container and sandbox it is about.
#include <string.h>

#include "launcher.h"

static const char ID_CHARACTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

// An id becomes part of paths, so it may hold nothing that a path gives a meaning to.
static bool copy_id(char id[ID_MAX + 1], const char *from, char terminator) {
  size_t length = strspn(from, ID_CHARACTERS);
  if (length == 0 || length > ID_MAX || from[length] != terminator) return false;
  memcpy(id, from, length);
  id[length] = '\0';
  return true;
}

bool sandbox_id_in(const char *config, char id[ID_MAX + 1]) {
  const char *value = json_after(config, "\"io.kubernetes.cri.sandbox-id\":\"");
  return value && copy_id(id, value, '"');
}

// Leaves `sandbox` empty when the bundle is already gone, which a late `delete` may meet.
static void find_sandbox(struct call *call) {
  call->config = config_read(call->bundle);
  if (call->config && !sandbox_id_in(call->config, call->sandbox) && call_verb_is(call, "create"))
    fail("%s/config.json names no sandbox; this runtime runs only Kubernetes pods, through containerd's CRI plugin",
         call->bundle);
}

// The shim names the bundle in every call only by keeping the log there, in a folder named for the container.
static void find_bundle(struct call *call) {
  path_of(call->bundle, "%s", call->log);
  char *file = strrchr(call->bundle, '/');
  if (file) *file = '\0';
  const char *folder = strrchr(call->bundle, '/');
  if (!folder || !copy_id(call->id, folder + 1, '\0')) fail("--log %s is not in a container's bundle", call->log);
}

static void find_folder(struct call *call) {
  bool known = call_verb_is(call, "pause") || call_verb_is(call, "freeze") || call_verb_is(call, "halt") ||
               call_verb_is(call, "resume");
  const char *name = strrchr(call->command[1], '/');
  if (!known || !name || !copy_id(call->sandbox, name + 1, '\0')) fail("%s needs --log", call->command[0]);
  path_of(call->folder, "%s", call->command[1]);
}

void call_parse(struct call *call, int argc, char **argv) {
  *call = (struct call){.globals = argv + 1};
  int at = 1;
  for (; at < argc && argv[at][0] == '-'; at++) {
    bool has_value = at + 1 < argc;
    if (has_value && strcmp(argv[at], "--root") == 0)
      call->root = argv[++at];
    else if (has_value && strcmp(argv[at], "--log") == 0)
      call->log = argv[++at];
    else if (has_value && strcmp(argv[at], "--log-format") == 0)
      at++;
  }
  errors_go_to(call->log);
  if (at + 1 >= argc || !call->root)
    fail("containerd runs this program, as: sandglass-launcher --root DIR --log BUNDLE/log.json VERB [ARG...]");
  if (argc > ARGUMENTS_MAX) fail("more than %d arguments", ARGUMENTS_MAX);
  call->global_count = at - 1;
  call->command = argv + at;
  if (!call->log) {
    find_folder(call);
    return;
  }
  find_bundle(call);
  find_sandbox(call);
  path_of(call->folder, "%s/sandboxes/%s", run_folder(), call->sandbox);
}

bool call_verb_is(const struct call *call, const char *verb) { return strcmp(call->command[0], verb) == 0; }

bool call_is_for_sandbox(const struct call *call) { return strcmp(call->id, call->sandbox) == 0; }

const char *call_option(const struct call *call, const char *name) {
  for (char **argument = call->command; *argument; argument++)
    if (strcmp(*argument, name) == 0) return argument[1];
  return NULL;
}

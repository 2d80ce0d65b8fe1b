// The shim hands over a container's stdio at `create`, and learns of its exit by reaping the process in the pid file.
// For an app container runsc takes stdio only at `start`, and has no process on the node. A stand-in bridges both: it
// holds the stdio, starts the container when told, and exits with its code.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "launcher.h"

enum { EXIT_START_FAILED = 128, EXIT_SANDBOX_DIED = 137 };

// Relative, because a bundle's path is longer than a socket's address may be.
static const struct sockaddr_un ADDRESS = {.sun_family = AF_UNIX, .sun_path = "stand-in.sock"};

// The process that answers for the container's hold: `create`, then the stand-in until the start. If it fails, no
// `delete` need follow, and a hold that stayed would forbid every pause.
static pid_t holder;
static const struct call *held_for;

static void release_if_holder(void) {
  if (holder == getpid()) sandbox_release(held_for);
  holder = 0;
}

static int socket_in_bundle(const struct call *call) {
  if (chdir(call->bundle) != 0) fail("cannot enter %s: %m", call->bundle);
  int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) fail("cannot open a socket: %m");
  return descriptor;
}

static int wait_for_exit(const struct call *call, const struct plan *plan) {
  static const char KEY[] = "\"exitStatus\":";
  for (;; sleep(1)) {
    char output[MESSAGE_MAX], status[16];
    runsc_capture(call, plan, (char *[]){"wait", (char *)call->id, NULL}, output, sizeof output);
    const char *code = strstr(output, KEY);
    if (code) return atoi(code + sizeof KEY - 1);
    // A `runsc wait` that was killed says nothing about the container.
    if (!runsc_status(call, plan, call->id, status, sizeof status) || strcmp(status, "running") != 0)
      return EXIT_SANDBOX_DIED;
  }
}

static _Noreturn void stand_in(const struct call *call, const struct plan *plan, int listener) {
  holder = getpid();
  // With a terminal the container uses none of these, and the shim waits for them to close.
  if (call_option(call, "--console-socket")) release_stdio();
  int starter = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
  if (starter < 0) fail("the stand-in cannot wait for the start: %m");
  close(listener);

  unsigned char code = start_or_restore(call, plan);
  release_stdio();
  if (code == 0 && !restore_files(call, plan)) code = EXIT_START_FAILED;
  release_if_holder();
  send(starter, &code, 1, MSG_NOSIGNAL);
  close(starter);
  exit(code == 0 ? wait_for_exit(call, plan) : EXIT_START_FAILED);
}

int container_create(const struct call *call, const struct plan *plan) {
  const char *pid_file = call_option(call, "--pid-file");
  if (!pid_file) fail("create needs --pid-file");
  restore_prepare(call, plan);
  holder = getpid();
  held_for = call;
  atexit(release_if_holder);
  sandbox_hold(call, plan);
  // For a restore of files, the agent has just edited it.
  char *config = plan->restores_files ? config_read(call->bundle) : call->config;
  if (config) {
    time_zone_arrange(call, config);
    mounts_arrange(call, config);
    limits_prepare(call, plan, config);
  }
  int code = runsc_run(call, plan, call->command);
  if (code != 0) return code;

  int listener = socket_in_bundle(call);
  if (bind(listener, (const struct sockaddr *)&ADDRESS, sizeof ADDRESS) != 0 || listen(listener, 1) != 0)
    fail("cannot listen in %s: %m", call->bundle);
  pid_t child = fork();
  if (child < 0) fail("cannot start the container's stand-in: %m");
  if (child == 0) stand_in(call, plan, listener);
  close(listener);

  // The shim takes a container's statistics and OOM events from its process's cgroup, and the sandbox's is where the
  // container's work is counted.
  join_cgroups_of(plan->sentry, child);
  if (!write_number(pid_file, O_CREAT | O_TRUNC, child)) {
    kill(child, SIGKILL);  // the shim will never know of it
    fail("cannot write %s: %m", pid_file);
  }
  holder = 0;
  return 0;
}

int container_start(const struct call *call) {
  unsigned char code;
  int connection = socket_in_bundle(call);
  bool connected = connect(connection, (const struct sockaddr *)&ADDRESS, sizeof ADDRESS) == 0;
  if (connected && restore_outlasts_start(call, connection))
    code = 0;
  else if (!connected || read(connection, &code, 1) != 1)
    fail("the container's stand-in ended before the container started");
  close(connection);
  return code;
}

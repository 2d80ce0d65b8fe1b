// Runs a command in a container, for `kubectl exec`, a probe or a hook.
#include "command.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { EXIT_KEEPER_DIED = 128 };

void await_turn(const struct call *call, const struct plan *plan) {
  sandbox_await_capture(call);
  if (restore_holds_commands(call, plan)) fail("the sandbox is still being restored; wait until it is ready");
  if (sandbox_stays_paused(call, plan))
    fail("the sandbox is paused, so the command would hang; resume it first (spec.state: Running)");
}

static int hand_to_shim(const char *pid_file, pid_t watched) {
  if (watched < 0) fail("cannot start the command's stand-in: %m");
  if (write_number(pid_file, O_CREAT | O_TRUNC, watched)) return 0;
  kill(watched, SIGKILL);
  fail("cannot write %s: %m", pid_file);
}

// It does not wait for the output to be read, because the shim reports a container's end only after that of its commands.
static _Noreturn void stand_in(int keeper) {
  unsigned char code;
  release_stdio();
  _exit(read(keeper, &code, 1) == 1 ? code : EXIT_KEEPER_DIED);
}

// The keeper sends one byte when the command has started, and another with its exit code.
static int start(const struct call *call, const struct plan *plan, const struct tether *tether, int line, const char *pid_file) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail("cannot open a socket: %m");
  pid_t keeper = fork();
  if (keeper < 0) fail("cannot start the command's keeper: %m");
  if (keeper == 0) {
    close(ends[0]);
    keeper_spawn_runsc(call, plan, tether);
    keep_command(line, ends[1]);
  }
  close(ends[1]);
  if (line >= 0) close(line);

  char started;
  if (read(ends[0], &started, 1) != 1) return exit_code_of(keeper);
  pid_t watched = fork();
  if (watched == 0) stand_in(ends[0]);
  return hand_to_shim(pid_file, watched);
}

int command_run(const struct call *call, const struct plan *plan) {
  const char *pid_file = call_option(call, "--pid-file"), *process_file = call_option(call, "--process");
  if (!pid_file || !process_file) {  // not the shim's call, so nobody watches
    await_turn(call, plan);
    runsc_become(call, plan, call->command);
  }
  struct tether tether;
  tether_take(&tether, process_file);
  if (tether.kind == TETHER_ITSELF) return hand_to_shim(pid_file, tether_offer(call, &tether));
  time_zone_pass_on(call, process_file);
  if (tether.kind == TETHER_OF_SESSION) return hand_to_shim(pid_file, session_open(call, plan, process_file, pid_file));
  int line = tether_connect(call, &tether);
  await_turn(call, plan);
  return start(call, plan, &tether, line, pid_file);
}

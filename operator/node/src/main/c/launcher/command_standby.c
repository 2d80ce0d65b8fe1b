// Most of what a short command takes is runsc's own start. So a session's keeper starts runsc before the command is known.
// runsc reads the container's state, and then waits for the command's description on a pipe.
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"

static pid_t waiting_runsc;

// At the end of the pipe it would log an error of its own, which would hide the cause.
static void dismiss_runsc(void) {
  if (waiting_runsc <= 0) return;
  kill(waiting_runsc, SIGKILL);
  exit_code_of(waiting_runsc);
}

// A runsc that has read the state of a paused sandbox refuses its command, even after the resume. Each pause changes the
// marks in the sandbox's folder, and with them this number. It is -1 while the sandbox may be paused.
static long long pause_version(const struct call *call) {
  struct stat folder;
  if (stat(call->folder, &folder) != 0 || sandbox_has(call, "paused") || sandbox_has(call, "changing")) return -1;
  return folder.st_mtim.tv_sec * 1000000000LL + folder.st_mtim.tv_nsec;
}

// The call names `process_file`, which this fills in. An early keeper exits with 0, and has started nothing, if the
// session ends or its runsc is of no use.
void stand_by(const struct call *call, const struct plan *plan, const struct tether *tether, const char *process,
              char *process_file, int line, int session, bool is_early) {
  long long version = pause_version(call);
  if (is_early && version < 0) exit(0);
  if (!is_early) await_turn(call, plan);
  int description[2];
  if (pipe2(description, O_CLOEXEC) != 0 || fcntl(description[0], F_SETFD, 0) != 0) fail("cannot open a pipe: %m");
  path_of(process_file, "/proc/self/fd/%d", description[0]);
  waiting_runsc = keeper_spawn_runsc(call, plan, tether);
  atexit(dismiss_runsc);
  close(description[0]);

  static struct request request;
  // A pipe that has lost its reader reports an error unasked.
  struct pollfd events[] = {{session, POLLIN, 0}, {description[1], 0, 0}};
  while (poll(events, 2, -1) < 0) continue;
  if (is_early && events[1].revents) exit(0);
  if (recv(session, &request, sizeof request, MSG_WAITALL) != sizeof request) exit(0);
  if (is_early) {
    await_turn(call, plan);
    if (pause_version(call) != version) exit(0);
  }
  request_describe(&request, process, description[1]);
  waiting_runsc = 0;
  keep_command(line, session);
}

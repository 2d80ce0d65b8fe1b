// Runs one command after another over a single exec, which spares each of them the way through Kubernetes and containerd.
// Between commands nothing of a session is in the guest. Session.java and _session.py are the other side.
//
// On stdin             The answer
//   NUL                  None. It keeps the connection from being idle
//   ?                    On stdout, in frames: the log entry that says why the last command did not start, if it did not
//   ! and a request      The frames of a tethered command. They end in the code NOT_STARTED if there was no command
//   its end              The session ends, and so does a command that still runs
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"

enum { NOT_STARTED = 256 };

struct session {
  struct call call;  // names the session's own log and process file
  const struct plan *plan;
  struct tether tether;
  int requests;
  int stand_in;  // -1 once the container has ended
  // Of the latest command, or of the next. Each descriptor is -1 when there is none.
  pid_t keeper;
  bool stands_by;  // the keeper has had no request yet
  int keepers_end, line, news;
  char process[PROCESS_MAX];
  char process_file[PATH_MAX], log[PATH_MAX];
  char failure[FRAME_MAX];
};

// Can be read once the process has ended.
static int watch(pid_t process) { return syscall(SYS_pidfd_open, process, 0); }

static _Noreturn void leave(struct session *session, int code) {
  if (session->stands_by) {
    hang_up(&session->news);
    exit_code_of(session->keeper);
  }
  unlink(session->log);
  _exit(code);
}

// The caller has read all that came before, so there is room in the pipe.
static void put(struct session *session, int output, const void *data, size_t length) {
  if (write(output, data, length) != (ssize_t)length) leave(session, 1);
}

static void put_header(struct session *session, int output, int header) {
  uint32_t number = htonl(header);
  put(session, output, &number, sizeof number);
}

static void answer(struct session *session) {
  int output = session->tether.outputs[0];
  size_t length = strlen(session->failure);
  if (length > 0) {
    put_header(session, output, length);
    put(session, output, session->failure, length);
  }
  put_header(session, output, -1);
  session->failure[0] = '\0';
}

static void forget_command(struct session *session) {
  hang_up(&session->keepers_end);
  hang_up(&session->line);
  hang_up(&session->news);
  while (waitpid(-1, NULL, WNOHANG) > 0) continue;
}

static void report_failure(struct session *session) {
  forget_command(session);
  if (read_file(session->log, session->failure, sizeof session->failure / 2) < 0) session->failure[0] = '\0';
  for (int i = 0; i < 2; i++) put_header(session, session->tether.outputs[i], -1 - NOT_STARTED);
}

static void fork_keeper(struct session *session, bool is_early) {
  forget_command(session);
  unlink(session->log);
  int line[2], news[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) != 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, news) != 0)
    leave(session, 1);
  session->line = line[0];
  session->news = news[0];
  session->keeper = fork();
  if (session->keeper < 0) leave(session, 1);
  if (session->keeper == 0) {
    forget_command(session);
    close(session->requests);
    close(session->stand_in);
    stand_by(&session->call, session->plan, &session->tether, session->process, session->process_file, line[1], news[1],
             is_early);
  }
  close(line[1]);
  close(news[1]);
  session->stands_by = is_early;
}

// False if the keeper has declined. A failure counts as an answer.
static bool hand_over(struct session *session, const struct request *request) {
  char started;
  session->stands_by = false;
  if (send(session->news, request, sizeof *request, MSG_NOSIGNAL) > 0 && read(session->news, &started, 1) == 1) {
    if ((session->keepers_end = watch(session->keeper)) < 0) leave(session, 1);
    return true;
  }
  if (exit_code_of(session->keeper) == 0) return false;
  report_failure(session);
  return true;
}

static void run(struct session *session) {
  static struct request request;
  if (!request_read(&request, session->requests)) leave(session, 1);
  if (session->stands_by && hand_over(session, &request)) return;
  fork_keeper(session, false);
  if (!hand_over(session, &request)) report_failure(session);
}

static void serve_request(struct session *session) {
  char kind;
  if (read(session->requests, &kind, 1) != 1) leave(session, 0);
  if (kind == '\0') return;
  if (session->stand_in < 0) leave(session, 0);
  if (kind == '?')
    answer(session);
  else if (kind == '!')
    run(session);
  else
    leave(session, 1);
}

// After the container's end, it stays for as long as a keeper has output to pass on.
static _Noreturn void serve(struct session *session) {
  while (session->stand_in >= 0 || session->keepers_end >= 0) {
    struct pollfd events[] = {{session->stand_in, POLLIN, 0}, {session->keepers_end, POLLIN, 0}, {session->requests, POLLIN, 0}};
    if (poll(events, 3, -1) < 0) continue;
    if (events[0].revents) hang_up(&session->stand_in);
    if (events[1].revents) {
      // The caller would wait forever for the last frames of a keeper that was killed.
      if (exit_code_of(session->keeper) != 0) leave(session, 1);
      fork_keeper(session, true);
    }
    if (events[2].revents) serve_request(session);
  }
  leave(session, 0);
}

static void redirect(char **words, const char *from, char *to) {
  for (; *words; words++)
    if (*words == from) *words = to;
}

static _Noreturn void begin(struct session *session, const char *process_file, int stand_in) {
  session->stand_in = stand_in;
  session->keepers_end = session->line = session->news = -1;
  session->requests = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  // No message of a failure may get between the frames.
  for (int i = 0; i < 2; i++) session->tether.outputs[i] = fcntl(STDOUT_FILENO + i, F_DUPFD_CLOEXEC, 0);
  if (session->requests < 0 || session->tether.outputs[0] < 0 || session->tether.outputs[1] < 0) fail("cannot open a pipe: %m");
  release_stdio();
  redirect(session->call.globals, session->call.log, session->log);
  redirect(session->call.command, process_file, session->process_file);
  errors_go_to(session->log);
  serve(session);
}

static int watch_container(const struct call *call) {
  char path[PATH_MAX];
  path_of(path, "%s/init.pid", call->bundle);
  int container = watch(number_in(path));
  if (container < 0) fail("cannot watch the container: %m");
  return container;
}

// Returns the stand-in. It ends with the container too, because the shim reports a container's end only after that of its execs.
pid_t session_open(const struct call *call, const struct plan *plan, const char *process_file, const char *pid_file) {
  static struct session session;
  if (call_option(call, "--console-socket")) fail("a session cannot have a terminal");
  session.call = *call;
  session.plan = plan;
  session.tether.kind = TETHER_OF_SESSION;
  path_of(session.log, "%s.log", pid_file);
  if (read_file(process_file, session.process, sizeof session.process) < 0) fail("cannot read %s: %m", process_file);

  int container = watch_container(call), ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail("cannot open a socket: %m");
  pid_t server = fork();
  if (server < 0) fail("cannot start the session: %m");
  if (server == 0) {
    close(container);
    close(ends[0]);
    begin(&session, process_file, ends[1]);
  }
  close(ends[1]);
  pid_t stand_in = fork();
  if (stand_in == 0) {
    release_stdio();
    struct pollfd reasons[] = {{container, POLLIN, 0}, {ends[0], POLLIN, 0}};
    while (poll(reasons, 2, -1) < 0) continue;
    _exit(0);
  }
  close(container);
  close(ends[0]);
  return stand_in;
}

// Starts a command and looks after it.
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "command.h"

// A helper such as the tee of `exec > >(tee log)` writes a moment after its command has ended, and is waited for this much.
enum { LINGER_MILLIS = 500, LINGER_BYTES = 1 << 20 };
enum { START_POLL_MILLIS = 2, RUNNING = -1 };

struct keeper {
  const struct call *call;
  const struct plan *plan;
  pid_t runsc;
  pid_t command;  // as runsc numbers it
  int exit_code;
  bool is_ending;
  long long linger;  // in nanoseconds
  // Each is -1 after its end.
  int line, stand_in, input;
  int children;
  struct output outputs[2];
  bool terminal;
  char runsc_file[PATH_MAX], command_file[PATH_MAX];
};

// A process keeps one command.
static struct keeper the_keeper;

pid_t number_in(const char *path) {
  char text[16];
  return read_file(path, text, sizeof text) > 0 ? atoi(text) : 0;
}

void hang_up(int *descriptor) {
  if (*descriptor >= 0) close(*descriptor);
  *descriptor = -1;
}

// runsc opens a terminal only if it detaches, and the process that it then leaves becomes the keeper's child.
static pid_t spawn_runsc(struct keeper *keeper, const int guests_ends[2]) {
  bool terminal = keeper->terminal;
  char *words[ARGUMENTS_MAX + 3] = {"exec", "--internal-pid-file", keeper->command_file};
  int count = 3;
  for (char **word = keeper->call->command + 1; *word; word++)
    if (terminal || strcmp(*word, "--detach") != 0)
      words[count++] = strcmp(word[-1], "--pid-file") == 0 ? keeper->runsc_file : *word;

  pid_t child = fork_or_fail();
  if (child > 0) return child;
  for (int i = 0; i < 2 && !terminal; i++)
    if (syscall(SYS_dup3, guests_ends[i], STDOUT_FILENO + i, 0) < 0) fail("cannot redirect runsc: %m");
  runsc_become(keeper->call, keeper->plan, words);
}

static bool has_exited(pid_t child) {
  siginfo_t news = {0};
  return waitid(P_PID, child, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid != 0;
}

static void await_start(struct keeper *keeper) {
  const char *runsc_file = keeper->runsc_file, *command_file = keeper->command_file;
  bool terminal = keeper->terminal;
  int code = terminal ? exit_code_of(keeper->runsc) : 0;
  if (terminal) keeper->runsc = number_in(runsc_file);
  // runsc writes its own number last.
  while (!terminal && !number_in(runsc_file) && !has_exited(keeper->runsc))
    poll(&(struct pollfd){keeper->children, POLLIN, 0}, 1, START_POLL_MILLIS);
  keeper->command = number_in(command_file);
  unlink(runsc_file);
  unlink(command_file);
  if (keeper->command > 0 && keeper->runsc > 0) return;
  if (!terminal) code = exit_code_of(keeper->runsc);
  if (code == 0) fail("runsc has not said which process it started");
  exit(code);  // runsc has logged why
}

pid_t keeper_spawn_runsc(const struct call *call, const struct plan *plan, const struct tether *tether) {
  struct keeper *keeper = &the_keeper;
  keeper->call = call;
  keeper->plan = plan;
  path_of(keeper->runsc_file, "%s.runsc", call_option(call, "--pid-file"));
  path_of(keeper->command_file, "%s.guest", call_option(call, "--pid-file"));
  keeper->terminal = call_option(call, "--console-socket");
  int guests_ends[2];
  for (int i = 0; i < 2; i++) {
    keeper->outputs[i].from = keeper->outputs[i].to = -1;
    guests_ends[i] = keeper->terminal ? -1 : output_open(&keeper->outputs[i], i, tether);
  }
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  keeper->runsc = spawn_runsc(keeper, guests_ends);
  for (int i = 0; i < 2; i++) hang_up(&guests_ends[i]);
  keeper->input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  release_stdio();

  sigset_t child_signal;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child_signal, NULL);
  signal(SIGPIPE, SIG_IGN);
  keeper->children = signalfd(-1, &child_signal, SFD_CLOEXEC);
  if (keeper->children < 0) fail("cannot watch runsc: %m");
  return keeper->runsc;
}

// In a child, so that the command's output is still taken. That child also holds the shim's pipes until it is done, which
// lets a caller wait for it.
static void end(struct keeper *keeper) {
  if (keeper->exit_code != RUNNING || keeper->is_ending) return;
  keeper->is_ending = true;
  pid_t child = fork();
  if (child <= 0) end_command(keeper->call, keeper->plan, keeper->command);
  if (child == 0) _exit(0);
}

static void lose_caller(struct keeper *keeper, int *sign_of_life) {
  hang_up(sign_of_life);
  end(keeper);
  for (int i = 0; i < 2; i++) output_close(&keeper->outputs[i]);
}

static void note_exit(struct keeper *keeper, int status) {
  if (WIFSIGNALED(status)) end(keeper);  // that was runsc's death, and not the command's
  unsigned char code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  keeper->exit_code = code;
  if (keeper->stand_in >= 0) send(keeper->stand_in, &code, 1, 0);
  hang_up(&keeper->stand_in);
  if (keeper->line >= 0) shutdown(keeper->line, SHUT_WR);
  if (keeper->input >= 0) fcntl(keeper->input, F_SETFL, O_NONBLOCK);
  for (int i = 0; i < 2; i++) output_allow(&keeper->outputs[i], LINGER_BYTES);
}

static void reap(struct keeper *keeper) {
  int status;
  for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;)
    if (child == keeper->runsc && keeper->exit_code == RUNNING) note_exit(keeper, status);
}

// Time spent waiting for a slow reader does not count.
static bool is_lingering(const struct keeper *keeper) {
  const struct output *outputs = keeper->outputs;
  return keeper->exit_code != RUNNING && keeper->linger > 0 && !output_is_backed_up(&outputs[0]) &&
         !output_is_backed_up(&outputs[1]);
}

static void serve_next_event(struct keeper *keeper) {
  enum { CHILDREN = 2, LINE, STAND_IN, INPUT, COUNT };
  struct pollfd events[COUNT] = {
      output_interest(&keeper->outputs[0]),
      output_interest(&keeper->outputs[1]),
      [CHILDREN] = {keeper->children, POLLIN, 0},
      [LINE] = {keeper->line, POLLIN, 0},
      [STAND_IN] = {keeper->stand_in, POLLIN, 0},
      // containerd does not report the end of a command while it is stuck in a write of input that nothing reads.
      [INPUT] = {keeper->exit_code == RUNNING ? -1 : keeper->input, POLLIN, 0},
  };
  bool lingering = is_lingering(keeper);
  long long since = nanos(CLOCK_MONOTONIC);
  poll(events, COUNT, lingering ? keeper->linger / 1000000 + 1 : -1);
  if (lingering) keeper->linger -= nanos(CLOCK_MONOTONIC) - since;

  if (events[CHILDREN].revents && !has_ended(keeper->children)) reap(keeper);
  if (events[INPUT].revents && has_ended(keeper->input)) hang_up(&keeper->input);
  for (int i = 0; i < 2; i++)
    if (events[i].revents) output_move(&keeper->outputs[i]);
  if (events[LINE].revents && has_ended(keeper->line)) lose_caller(keeper, &keeper->line);
  // The shim kills the stand-in when a probe or a hook has timed out.
  if (events[STAND_IN].revents) lose_caller(keeper, &keeper->stand_in);
}

static bool has_work(struct keeper *keeper) {
  if (keeper->exit_code == RUNNING) return true;
  bool work = keeper->input >= 0;
  for (struct output *output = keeper->outputs; output < keeper->outputs + 2; output++) {
    if (keeper->linger <= 0) output_allow(output, 0);
    output_settle(output, keeper->exit_code);
    work |= output->from >= 0 || output->to >= 0;
  }
  return work;
}

static bool only_discards(const struct keeper *keeper) {
  const struct output *outputs = keeper->outputs;
  return keeper->exit_code != RUNNING && outputs[0].to < 0 && outputs[1].to < 0 && (outputs[0].from >= 0 || outputs[1].from >= 0);
}

// Call keeper_spawn_runsc first.
void keep_command(int line, int stand_in) {
  struct keeper *keeper = &the_keeper;
  keeper->line = line;
  keeper->stand_in = stand_in;
  keeper->exit_code = RUNNING;
  keeper->linger = LINGER_MILLIS * 1000000LL;
  await_start(keeper);
  send(stand_in, "", 1, 0);
  reap(keeper);
  while (has_work(keeper) && !only_discards(keeper)) serve_next_event(keeper);
  // How long this goes on is up to the guest, so the pod pays for it.
  if (has_work(keeper)) join_cgroups_of(keeper->plan->sentry, getpid());
  while (has_work(keeper)) serve_next_event(keeper);
  _exit(0);
}

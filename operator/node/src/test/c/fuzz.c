// Feeds seeded mutants of good input to each parser of the launcher. The sanitizers and the assertions judge.
// Linked with --wrap=exit, so that a refusal ends one round and not the run.
//
//   fuzz ROUNDS    prints how many inputs each parser accepted
#include <assert.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launcher.h"

enum { INPUT_MAX = 3 * PATH_MAX };
static jmp_buf refusal;

_Noreturn void __wrap_exit(int code) { longjmp(refusal, code); }

static void check_id(const char *id) { assert(strlen(id) <= ID_MAX && !strpbrk(id, "./\n\"")); }

static bool parse_config(char *input) {
  char id[ID_MAX + 1];
  if (!sandbox_id_in(input, id)) return false;
  check_id(id);
  return true;
}

static bool parse_plan(char *input) {
  static struct plan plan;
  memset(&plan, 0, sizeof plan);
  strncpy(plan.text, input, sizeof plan.text - 1);
  if (!plan_parse(&plan)) return false;
  // A signal to 0, 1 or a negative id would reach other processes than the sentry.
  assert(plan.runsc[0] == '/' && plan.flag_count <= PLAN_FLAGS_MAX && (plan.sentry == 0 || plan.sentry > 1));
  return true;
}

static bool parse_answer(char *input) {
  int ends[2];
  char problem[MESSAGE_MAX] = "";
  assert(pipe(ends) == 0 && write(ends[1], input, strlen(input)) >= 0 && close(ends[1]) == 0);
  bool agreed = agent_answer(ends[0], problem);
  close(ends[0]);
  assert(agreed == (strncmp(input, "ok\n", 3) == 0));
  return !agreed && !agent_hung_up(problem);
}

// Without --log, which would have it read and write the files that a mutant names.
static bool parse_command(char *input) {
  static struct call call;
  static char *argv[INPUT_MAX + 2];
  int argc = 0;
  while ((argv[argc] = strsep(&input, " ")))
    if (strcmp(argv[argc++], "--log") == 0) return false;
  call_parse(&call, argc, argv);
  check_id(call.sandbox);
  call_option(&call, "--pid-file");
  return true;
}

static void mutate(char input[INPUT_MAX]) {
  size_t length = strlen(input), at = rand() % (length + 1), span = rand() % (length - at + 1);
  switch (rand() % 4) {
    case 0:
      if (at < length) input[at] = (char)rand();
      break;
    case 1:
      if (at < length) input[at] = "\n \"/-0.9"[rand() % 8];
      break;
    case 2:
      memmove(input + at, input + at + span, length - at - span + 1);
      break;
    default:
      for (int times = 1 << rand() % 12; times > 0 && length + span < INPUT_MAX; times--, length += span)
        memmove(input + at + span, input + at, length - at + 1);
  }
}

static bool accepts(bool (*parse)(char *), const char *input) {
  char *volatile exact = strdup(input);  // so that the sanitizer sees a read past its end
  volatile bool accepted = false;
  if (exact && setjmp(refusal) == 0) accepted = parse(exact);
  free(exact);
  return accepted;
}

int main(int argc, char **argv) {
  static const struct {
    const char *name, *good;
    bool (*parse)(char *);
  } TARGETS[] = {
      {"config", "{\"env\":[\"A=b\"],\"annotations\":{\"io.kubernetes.cri.sandbox-id\":\"abc123\"}}", parse_config},
      {"plan", "runsc /r\nflag --a\nsentry 42\nsentry-start 7\ncontrol-page 4096\ncheckpoint /c\ncheckpoint-size 2\n", parse_plan},
      {"answer", "error no clock\nok\n", parse_answer},
      {"command", "launcher --root /r --log-format json halt /run/abc one --pid-file", parse_command}};
  for (size_t target = 0; target < sizeof TARGETS / sizeof *TARGETS; target++) {
    long accepted = 0;
    srand(1);
    for (long round = argc > 1 ? atol(argv[1]) : 0; round > 0; round--) {
      static char input[INPUT_MAX];
      strcpy(input, TARGETS[target].good);
      for (int edits = 1 + rand() % 3; edits > 0; edits--) mutate(input);
      accepted += accepts(TARGETS[target].parse, input);
    }
    printf("%s %ld\n", TARGETS[target].name, accepted);
  }
  return 0;
}

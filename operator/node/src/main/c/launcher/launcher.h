// The launcher makes runsc look like runc to containerd's runc shim, which calls it as
//
//   sandglass-launcher --root DIR --log BUNDLE/log.json --log-format json [--systemd-cgroup] VERB [ARG...]
//
// It decides nothing. When a pod's sandbox is created it asks the agent, which writes a plan; every later call for that
// pod follows the plan, and so works while the agent is down. The agent calls it too, to pause and resume:
//
//   sandglass-launcher --root DIR pause|freeze|halt|resume SANDBOX_FOLDER [CONTAINER...]
//
// containerd 2 also calls `sandglass-launcher features`, for no container.
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { ID_MAX = 128, PLAN_MAX = 8192, PLAN_FLAGS_MAX = 16, ARGUMENTS_MAX = 64, CONTAINERS_MAX = 64, MESSAGE_MAX = 2048 };
enum { PROCESS_MAX = 8 << 20 };  // of the JSON that describes an exec

// One call from the shim, or from the agent, which names no log.
struct call {
  char **globals;  // the flags before the verb
  int global_count;
  char **command;  // the verb and its arguments, ending in NULL
  const char *root;
  const char *log;
  char bundle[PATH_MAX];
  char *config;  // the bundle's config.json, until the next config_read; NULL for the agent, or if the bundle is gone
  char id[ID_MAX + 1];
  char sandbox[ID_MAX + 1];  // the id of the pod's sandbox; the same as `id` in a call for the sandbox itself
  char folder[PATH_MAX];     // the sandbox's folder, with its plan
};

// How the agent wants a pod's sandbox run. The strings point into `text`.
struct plan {
  char text[PLAN_MAX];
  const char *runsc;
  const char *flags[PLAN_FLAGS_MAX];
  int flag_count;
  pid_t sentry;
  long long sentry_start;  // in clock ticks since boot
  long long control_page;  // its address in the sentry
  bool hide_net_sysctls;
  const char *checkpoint;     // a folder with the memory to restore
  long long checkpoint_size;  // how many containers it holds, with the sandbox's own
  bool restores_files;
};

struct guest_clock {
  int memory;
  off_t page;
};

// A sandbox's app containers.
struct containers {
  int count;
  char ids[CONTAINERS_MAX][ID_MAX + 1];
};

// The guest's helper at work. `line` is its stdin and stdout.
struct helper {
  pid_t runsc;
  int line;
  long long end;  // of its time, on the monotonic clock
};

// call.c
void call_parse(struct call *call, int argc, char **argv);
bool call_verb_is(const struct call *call, const char *verb);
bool call_is_for_sandbox(const struct call *call);
const char *call_option(const struct call *call, const char *name);
bool sandbox_id_in(const char *config, char id[ID_MAX + 1]);

// config.c
char *config_read(const char *bundle);
void config_write(const char *bundle, char *config);
void config_replace(char *config, const char *from, const char *to, const char *text);
const char *json_after(const char *json, const char *member);
long long json_number(const char *json, const char *member);

// mounts.c
void mounts_arrange(const struct call *call, char *config);

// time_zone.c
void time_zone_arrange(const struct call *call, char *config);
void time_zone_pass_on(const struct call *call, const char *process_file);

// limits.c
void limits_prepare(const struct call *call, const struct plan *plan, const char *config);
void limits_refresh(const struct call *call, const struct plan *plan);
int limits_update(const struct call *call, const struct plan *plan);

// helper.c: `arguments` end in NULL
void containers_find(const struct call *call, struct containers *containers);
struct helper helper_start(const struct call *call, const struct plan *plan, const char *id, char *const *arguments);
void helper_read(struct helper helper, char *text, size_t size);
int helper_finish(struct helper helper);
int helper_run(const struct call *call, const struct plan *plan, const char *id, char *const *arguments);

// memory_guard.c
void memory_guard_start(const struct call *call, const struct plan *plan);

// port_forward.c
void port_forward_start(const struct call *call, const struct plan *plan);

// port_catcher.c
bool ports_catch(int namespace, int listener);

// stop_hook.c
bool stop_hook_admit(const struct call *call);
bool stop_hook_may_be_running(const struct call *call);

// features.c
int print_features(void);

// plan.c
const char *run_folder(void);
bool plan_parse(struct plan *plan);
bool plan_load(struct plan *plan, const struct call *call);

// sandbox_files.c
void sandbox_path(char path[PATH_MAX], const struct call *call, const char *name);
bool sandbox_has(const struct call *call, const char *name);
void sandbox_mark(const struct call *call, const char *name, bool present);
size_t sandbox_count(const struct call *call, const char *pattern);
long long sandbox_number(const struct call *call, const char *name);

// agent.c
int agent_connect(int patience_seconds);
bool agent_ask(int agent, char problem[MESSAGE_MAX], const char *form, ...) __attribute__((format(printf, 3, 4)));
bool agent_tell(int agent, const char *form, ...) __attribute__((format(printf, 2, 3)));
bool agent_answer(int agent, char problem[MESSAGE_MAX]);
bool agent_hung_up(const char *problem);
void agent_notify(const struct call *call, const char *verb);

// runsc.c: `command` is a verb and its arguments, ending in NULL
_Noreturn void runsc_become(const struct call *call, const struct plan *plan, char *const *command);
pid_t fork_or_fail(void);
pid_t runsc_spawn(const struct call *call, const struct plan *plan, char *const *command);
int runsc_run(const struct call *call, const struct plan *plan, char *const *command);
int runsc_capture(const struct call *call, const struct plan *plan, char *const *command, char *output, size_t size);
bool runsc_status(const struct call *call, const struct plan *plan, const char *id, char *status, size_t size);

// sandbox.c
int sandbox_create(const struct call *call);
int sandbox_start(const struct call *call, const struct plan *plan);

// pod_network_2024.c
void hide_net_sysctls(void);

// stand_in.c
int container_create(const struct call *call, const struct plan *plan);
int container_start(const struct call *call);

// command.c
int command_run(const struct call *call, const struct plan *plan);

// restore.c
void restore_prepare(const struct call *call, const struct plan *plan);
int start_or_restore(const struct call *call, const struct plan *plan);
bool restore_files(const struct call *call, const struct plan *plan);
bool restore_outlasts_start(const struct call *call, int stand_in);
bool restore_holds_commands(const struct call *call, const struct plan *plan);
bool restore_is_unfinished(const struct call *call, const struct plan *plan);
bool restore_ends_with_this_start(const struct call *call, const struct plan *plan);
void restore_confirm(const struct call *call, const struct plan *plan);
void restore_interrupt(const struct call *call, const struct plan *plan);
void restore_note_deletion(const struct call *call, const struct plan *plan);
void restore_note_signal(const struct call *call, const struct plan *plan);

// ending.c
int send_signal(const struct call *call, const struct plan *plan);
int delete_container(const struct call *call, const struct plan *plan);

// suspension.c
int suspension_serve(const struct call *call, const struct plan *plan);
void sandbox_thaw_after_restore(const struct call *call, const struct plan *plan);
bool sandbox_stays_paused(const struct call *call, const struct plan *plan);
bool sandbox_is_being_captured(const struct call *call);
void sandbox_await_capture(const struct call *call);
void sandbox_hold(const struct call *call, const struct plan *plan);
void sandbox_release(const struct call *call);

// halt.c
void halt_begin(const struct call *call, const struct plan *plan, char **ids);
void halt_continue_picked(const struct call *call, const struct plan *plan);
void halt_end(const struct call *call, const struct plan *plan);

// guest_clock.c
bool sentry_is_alive(const struct plan *plan);
bool clock_open(struct guest_clock *clock, const struct plan *plan);
bool clock_is_frozen(const struct guest_clock *clock);
bool clock_is_of_first_release(const struct guest_clock *clock);
bool clock_is_settled(const struct guest_clock *clock);
void clock_kick(const struct guest_clock *clock, const struct call *call);
bool clock_freeze(const struct guest_clock *clock);
bool clock_thaw(const struct guest_clock *clock);

// sentry_socket.c
void sentry_wake(const struct call *call);

// system.c
void errors_go_to(const char *log);
void log_error(const char *message);
_Noreturn void fail(const char *form, ...) __attribute__((format(printf, 1, 2)));
void path_of(char path[PATH_MAX], const char *form, ...) __attribute__((format(printf, 2, 3)));
ssize_t read_all(int descriptor, char *buffer, size_t size);
ssize_t read_file(const char *path, char *buffer, size_t size);
bool write_number(const char *path, int open_flags, long number);
void replace_file(const char *path, char *const *parts, const char *ending);
size_t count_files(const char *pattern);
int exit_code_of(pid_t child);
void release_stdio(void);
void join_cgroups_of(pid_t member, pid_t joiner);
long long nanos(clockid_t clock);

// Signals and deletes containers, in the states where runsc would refuse and runc would not.
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "launcher.h"

static bool signal_is_kill(const struct call *call) {
  char **last = call->command;
  while (last[1]) last++;
  return strcmp(*last, "9") == 0;
}

// The process that the shim watches: the sentry, or an app container's stand-in. The shim signals no container whose
// process it has reaped, so the number cannot have passed to another.
static bool kill_watched_process(const struct call *call) {
  char path[PATH_MAX], text[16];
  path_of(path, "%s/init.pid", call->bundle);
  if (read_file(path, text, sizeof text) < 0) return false;
  pid_t pid = atoi(text);
  return pid > 1 && kill(pid, SIGKILL) == 0;
}

int send_signal(const struct call *call, const struct plan *plan) {
  char output[MESSAGE_MAX], status[16];
  if (restore_is_unfinished(call, plan)) {
    restore_interrupt(call, plan);
    kill_watched_process(call);
    return 0;
  }
  restore_note_signal(call, plan);
  sandbox_hold(call, plan);  // until the container is deleted
  if (runsc_capture(call, plan, call->command, output, sizeof output) == 0) return 0;

  bool known = runsc_status(call, plan, call->id, status, sizeof status);
  if (!known) sandbox_release(call);
  if (!known || strcmp(status, "stopped") == 0) fail("container not running");  // runc's words: the shim looks for them
  // runsc signals neither a container that has not started nor a sandbox that has stopped answering.
  bool only_force_is_left = strcmp(status, "created") == 0 || (call_is_for_sandbox(call) && signal_is_kill(call));
  if (only_force_is_left && kill_watched_process(call)) return 0;
  fail("%s", output);
}

static int remove_if_empty(const char *path, const struct stat *file, int kind, struct FTW *place) {
  if (place->level > 0 && (kind == FTW_DP || (S_ISREG(file->st_mode) && file->st_size == 0))) remove(path);
  return 0;
}

// If containerd died in a `create`, the shim has unmounted the root filesystem, and runsc made its mount points in the bare
// folder. containerd removes a bundle only if that is empty.
static void empty_bare_rootfs(const struct call *call, const char *rootfs) {
  enum { OPEN_FOLDERS = 16 };
  struct stat inside, outside;
  if (lstat(rootfs, &inside) == 0 && stat(call->bundle, &outside) == 0 && inside.st_dev == outside.st_dev)
    nftw(rootfs, remove_if_empty, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

int delete_container(const struct call *call, const struct plan *plan) {
  char rootfs[PATH_MAX];
  path_of(rootfs, "%s/rootfs", call->bundle);
  restore_note_deletion(call, plan);
  // Also beforehand, because containerd gives the clean-up after a dead shim five seconds, which runsc can use up.
  empty_bare_rootfs(call, rootfs);
  sandbox_hold(call, plan);
  int code = runsc_run(call, plan, call->command);
  sandbox_release(call);
  if (code != 0) return code;
  // The sandbox can keep its overlay's file in there open, and the shim's plain unmount would then fail for ever.
  umount2(rootfs, MNT_DETACH | UMOUNT_NOFOLLOW);
  empty_bare_rootfs(call, rootfs);
  return 0;
}

// Holds a restored container's command back until its files are in place. The gate is the mount of this very program:
// any user can see it go, only the unpacking process may take it away, and nothing of it stays for a later snapshot.
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/mount.h>
#include <unistd.h>

#include "files.h"
#include "guest.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, POLL_MILLIS = 1000 };
static const char GATE[] = "/dev/.sandglass-restore";  // ContainerConfig.java mounts it.

void open_gate(void) {
  if (umount2(GATE, MNT_DETACH) != 0 || remove(GATE) != 0) fail("let the container's command start in");
}

bool is_gate_shut(void) { return access(GATE, F_OK) == 0; }

// No timeout ends on a clock that stands. It is only for a guest that has used up its watches.
static void await_opening(void) {
  char events[4096];
  struct pollfd watch = {.fd = inotify_init1(IN_CLOEXEC), .events = POLLIN};
  inotify_add_watch(watch.fd, "/dev", IN_DELETE);
  while (is_gate_shut())
    if (poll(&watch, 1, POLL_MILLIS) > 0 && read(watch.fd, events, sizeof events) < 0) watch.fd = -1;
}

int wait_at_gate(const char *folder, char **command) {
  await_opening();
  // The restore may have replaced the folder. One that the user may not enter is the working folder already.
  if (chdir(folder) != 0 && errno != EACCES) {
    fprintf(stderr, "sandglass: cannot enter the working folder %s in the restored files: %m\n", folder);
    return EXIT_CANNOT_RUN;
  }
  execvp(command[0], command);
  int code = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
  fprintf(stderr, "sandglass: cannot run %s in the restored files: %m\n", command[0]);
  return code;
}

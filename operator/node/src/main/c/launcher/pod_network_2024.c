// runsc 20240729 takes any network namespace with a net.core.rmem_default for the node's own, and refuses to take its
// addresses. Newer kernels have that file everywhere. PodNetwork2024.java asks for this only after the real check.
#include <sched.h>
#include <sys/mount.h>

#include "launcher.h"

void hide_net_sysctls(void) {
  if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0 ||
      mount("tmpfs", "/proc/sys/net", "tmpfs", MS_RDONLY, NULL) != 0)
    fail("cannot hide /proc/sys/net from runsc: %m");
}

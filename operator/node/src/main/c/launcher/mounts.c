// Gives a container the /tmp and the /dev/shm that programs expect of a pod.
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launcher.h"

enum { TMP_MODE = 01777 };

static bool is_empty(DIR *folder) {
  for (struct dirent *entry; (entry = readdir(folder));)
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) return false;
  return true;
}

// As gVisor's own /tmp would be, where the image has none or an empty one. The image's links are never followed.
static void open_tmp_to_all(const struct call *call) {
  char path[PATH_MAX];
  struct stat status;
  path_of(path, "%s/rootfs/tmp", call->bundle);
  mkdir(path, TMP_MODE);
  int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) return;
  DIR *folder = fdopendir(descriptor);
  if (!folder) fail("cannot list %s: %m", path);
  if (fstat(dirfd(folder), &status) == 0 && (status.st_mode & 07777) != TMP_MODE && is_empty(folder))
    fchmod(dirfd(folder), TMP_MODE);
  closedir(folder);
}

// gVisor puts a tmpfs on /tmp unless a mount is named for it, and skips a mount of a type that it does not know. That
// leaves /tmp among the container's own files, which are on the node's disk. A read-only root still needs the tmpfs.
static void keep_tmp_on_disk(const struct call *call, char *config) {
  const char *mounts = json_after(config, "\"mounts\":[");
  bool is_writable = json_after(config, "\"root\":{\"path\":\"rootfs\"}");
  if (!mounts || !is_writable || json_after(config, "\"destination\":\"/tmp\"")) return;
  open_tmp_to_all(call);
  config_replace(config, mounts, mounts, "{\"destination\":\"/tmp\",\"type\":\"sandglass-unmounted\"},");
}

// The agent has told gVisor to share one tmpfs among the mounts of this source. Any other source is the user's volume.
static void own_dev_shm(const struct call *call, char *config) {
  char ending[PATH_MAX], mount[PATH_MAX];
  path_of(ending, "/%s/shm\"", call->sandbox);
  const char *type = json_after(config, "\"destination\":\"/dev/shm\",\"type\":");
  const char *source = type ? json_after(type, "\"source\":\"") : NULL;
  const char *end = source ? strchr(source, '}') : NULL;
  const char *last = end ? memmem(source, end - source, ending, strlen(ending)) : NULL;
  if (!last) return;
  path_of(mount, "\"tmpfs\",\"source\":\"%.*s%s,\"options\":[\"rw\"]", (int)(last - source), source, ending);
  config_replace(config, type, end, mount);
}

void mounts_arrange(const struct call *call, char *config) {
  keep_tmp_on_disk(call, config);
  if (sandbox_has(call, "own-shm")) own_dev_shm(call, config);
  config_write(call->bundle, config);
}

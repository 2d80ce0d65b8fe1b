// The files beside the plan in a sandbox's folder, most of which say something by being there.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launcher.h"

// In a name such as `hold.ID`, ID stands for the container that the call is about.
void sandbox_path(char path[PATH_MAX], const struct call *call, const char *name) {
  const char *id = strstr(name, ".ID");
  if (id)
    path_of(path, "%s/%.*s.%s", call->folder, (int)(id - name), name, call->id);
  else
    path_of(path, "%s/%s", call->folder, name);
}

bool sandbox_has(const struct call *call, const char *name) {
  char path[PATH_MAX];
  sandbox_path(path, call, name);
  return access(path, F_OK) == 0;
}

void sandbox_mark(const struct call *call, const char *name, bool present) {
  char path[PATH_MAX];
  sandbox_path(path, call, name);
  if (!present)
    unlink(path);
  else if (!write_number(path, O_CREAT, 1))
    fail("cannot write %s: %m", path);
}

size_t sandbox_count(const struct call *call, const char *pattern) {
  char path[PATH_MAX];
  sandbox_path(path, call, pattern);
  return count_files(path);
}

// 0 if there is no such file.
long long sandbox_number(const struct call *call, const char *name) {
  char path[PATH_MAX], text[32];
  sandbox_path(path, call, name);
  return read_file(path, text, sizeof text) < 0 ? 0 : strtoll(text, NULL, 10);
}

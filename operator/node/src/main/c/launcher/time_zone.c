// Gives a container the time zone that the agent has put beside the plan: its name in `time-zone`, and its rules in
// `time-zone-data`. The files go into the container's own copy of the image, whose links are never followed.
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launcher.h"

enum { ZONE_NAME_MAX = 128, ZONE_DATA_MAX = 64 << 10 };
static const char ZONES[] = "/usr/share/zoneinfo";

static bool read_name(const struct call *call, char name[ZONE_NAME_MAX]) {
  char path[PATH_MAX];
  sandbox_path(path, call, "time-zone");
  return read_file(path, name, ZONE_NAME_MAX) > 0;
}

// Opens the folder of a file in the container, and makes what is missing of it. Leaves the file's name in `rest`.
static int open_folder_of(const struct call *call, char **rest) {
  char root[PATH_MAX];
  path_of(root, "%s/rootfs", call->bundle);
  int folder = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  while (folder >= 0 && strchr(*rest, '/')) {
    const char *name = strsep(rest, "/");
    if (!*name) continue;
    if (mkdirat(folder, name, 0755) == 0) fchmodat(folder, name, 0755, 0);
    int inner = openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (inner < 0) fail("cannot set the time zone, since the image's `%s` is a link or no folder; remove timeZone, and set TZ", name);
    close(folder);
    folder = inner;
  }
  if (folder < 0) fail("cannot open %s: %m", root);
  return folder;
}

// An image's own data for the zone stays.
static void add_data(const struct call *call, const char *zone) {
  static char data[ZONE_DATA_MAX];
  char source[PATH_MAX], path[PATH_MAX], *name = path;
  sandbox_path(source, call, "time-zone-data");
  ssize_t size = read_file(source, data, sizeof data);
  if (size < 0) fail("cannot read %s: %m", source);
  path_of(path, "%s/%s", ZONES, zone);
  int folder = open_folder_of(call, &name), file = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
  if (file < 0 ? errno != EEXIST : fchmod(file, 0644) != 0 || write(file, data, size) != size) fail("cannot add the time zone %s: %m", zone);
  if (file >= 0) close(file);
  close(folder);
}

static void link_local_time(const struct call *call, const char *zone) {
  char path[] = "/etc/localtime", *name = path, target[PATH_MAX];
  path_of(target, "%s/%s", ZONES, zone);
  int folder = open_folder_of(call, &name);
  unlinkat(folder, name, 0);
  if (symlinkat(target, folder, name) != 0) fail("cannot write the container's /etc/localtime: %m");
  close(folder);
}

static const char *after_string(const char *quote) {
  const char *at = quote + 1;
  while (*at && *at != '"') at += at[0] == '\\' && at[1] ? 2 : 1;
  return *at ? at + 1 : at;
}

// Replaces the TZ of the image or the pod.
static void set_variable(char *process, const char *zone) {
  char entry[PATH_MAX];
  path_of(entry, "\"TZ=%s\"", zone);
  const char *first = json_after(process, "\"env\":["), *at = first;
  if (!first) return;
  bool found = false;
  for (; *at == '"'; at += *at == ',') {
    if (strncmp(at, "\"TZ=", strlen("\"TZ=")) == 0) {
      config_replace(process, at, after_string(at), entry);
      found = true;
    }
    at = after_string(at);
  }
  if (found) return;
  if (at > first) path_of(entry, ",\"TZ=%s\"", zone);
  config_replace(process, at, at, entry);
}

void time_zone_arrange(const struct call *call, char *config) {
  char zone[ZONE_NAME_MAX];
  if (!read_name(call, zone)) return;
  add_data(call, zone);
  link_local_time(call, zone);
  set_variable(config, zone);
}

// containerd gives a command the environment that it has on record, and not that of config.json.
void time_zone_pass_on(const struct call *call, const char *process_file) {
  static char process[PROCESS_MAX];
  char zone[ZONE_NAME_MAX];
  if (!read_name(call, zone)) return;
  if (read_file(process_file, process, sizeof process) < 0) fail("cannot read %s: %m", process_file);
  set_variable(process, zone);
  replace_file(process_file, (char *[]){process, NULL}, "");
}

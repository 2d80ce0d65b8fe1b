// Reads and edits a container's config.json, also while no agent runs.
//
// containerd writes it without white space and with its keys in a fixed order, and a quote inside a JSON string follows a
// backslash. So text that a pod puts in its arguments or environment cannot pass for a key, and no JSON parser is needed.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "launcher.h"

enum { CONFIG_MAX = 8 << 20 };

// NULL once the bundle is gone. The text lasts until the next call.
char *config_read(const char *bundle) {
  static char config[CONFIG_MAX];
  char path[PATH_MAX];
  path_of(path, "%s/config.json", bundle);
  if (read_file(path, config, sizeof config) >= 0) return config;
  if (errno != ENOENT) fail("cannot read %s: %m", path);
  return NULL;
}

void config_write(const char *bundle, char *config) {
  char path[PATH_MAX];
  path_of(path, "%s/config.json", bundle);
  replace_file(path, (char *[]){config, NULL}, "");
}

// What follows this text where it begins a member of an object, or NULL. The text starts with a key's quote.
const char *json_after(const char *json, const char *member) {
  for (const char *at = json; (at = strstr(at, member)); at++)
    if (at > json && (at[-1] == '{' || at[-1] == ',')) return at + strlen(member);
  return NULL;
}

// 0 if there is no such member.
long long json_number(const char *json, const char *member) {
  const char *value = json_after(json, member);
  return value ? strtoll(value, NULL, 10) : 0;
}

// Puts text in place of a part of what config_read has returned.
void config_replace(char *config, const char *from, const char *to, const char *text) {
  size_t length = strlen(text), rest = strlen(to) + 1, start = from - config;
  if (start + length + rest > CONFIG_MAX) fail("the container's config.json is larger than %d bytes", CONFIG_MAX);
  memmove(config + start + length, to, rest);
  memcpy(config + start, text, length);
}

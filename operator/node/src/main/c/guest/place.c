// Files are reached through their parents' descriptors, so that no link is followed and PATH_MAX is no limit. The path
// that is kept here serves only to know mounts, to name hard links and to word errors.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "files.h"

enum { SHOWN_PATH_MAX = 300, CLOSED_AT_ONCE = 32, CLOSE_RANGE = 436 };

static char path[TREE_PATH_MAX + 1], tmp[PATH_MAX];
static int depth, first_waiting, waiting_count;
static char **mounts;
static size_t mount_count;

static const char *shown_path(void) {
  size_t length = strlen(path);
  return length == 0 ? "/" : path + (length > SHOWN_PATH_MAX ? length - SHOWN_PATH_MAX : 0);
}

void fail(const char *action) {
  fprintf(stderr, "cannot %s %s: %s\n", action, shown_path(), strerror(errno));
  _exit(1);
}

void damaged(const char *problem) {
  fprintf(stderr, "the archive is damaged at %s: %s\n", shown_path(), problem);
  _exit(1);
}

void *allocated(void *memory) {
  if (!memory) fail("find memory for");
  return memory;
}

// The kernel writes white space and backslashes as \ooo.
static void unescape(char *text) {
  for (char *from = text; (*text = *from++); text++) {
    if (*text != '\\' || strspn(from, "01234567") < 3) continue;
    *text = (char)((from[0] - '0') << 6 | (from[1] - '0') << 3 | (from[2] - '0'));
    from += 3;
  }
}

// st_dev cannot tell a mounted file, such as /etc/hosts: gVisor's overlay gives files the devices of its layers.
static void read_mounts(const char *top, size_t top_length) {
  FILE *table = fopen("/proc/self/mountinfo", "r");
  if (!table) fail("read /proc/self/mountinfo for the mounts under");
  char *line = NULL;
  for (size_t size = 0; getline(&line, &size, table) > 0;) {
    char *rest = line, *point = NULL;
    for (int field = 0; field < 5; field++) point = strsep(&rest, " ");
    if (!point) continue;
    unescape(point);
    if (strncmp(point, top, top_length) != 0) continue;
    mounts = allocated(reallocarray(mounts, mount_count + 1, sizeof *mounts));
    mounts[mount_count++] = allocated(strdup(point + top_length));
  }
  free(line);
  fclose(table);
}

void place_begin(bool own_tmp) {
  char top[PATH_MAX], real_tmp[PATH_MAX];
  if (!getcwd(top, sizeof top)) fail("find");
  size_t top_length = strcmp(top, "/") == 0 ? 0 : strlen(top);
  read_mounts(top, top_length);
  if (own_tmp && realpath("tmp", real_tmp) && strncmp(real_tmp, top, top_length) == 0)
    strcpy(tmp, real_tmp + top_length);
}

void place_enter(const char *name) {
  size_t length = strlen(path);
  if (++depth > DEPTH_MAX || length + 1 + strlen(name) > TREE_PATH_MAX) {
    fprintf(stderr, "a path is deeper than %d folders or longer than %d bytes, at %s\n", DEPTH_MAX, TREE_PATH_MAX,
            shown_path());
    _exit(1);
  }
  path[length] = '/';
  strcpy(path + length + 1, name);
}

void place_leave(void) {
  char *slash = strrchr(path, '/');
  if (slash) *slash = '\0';
  depth--;
}

const char *place_path(void) { return path; }

int place_depth(void) { return depth; }

bool place_is_foreign(void) {
  for (size_t i = 0; i < mount_count; i++)
    if (strcmp(path, mounts[i]) == 0) return strcmp(path, tmp) != 0;
  return false;
}

bool place_leads_to_tmp(void) {
  size_t length = strlen(path);
  return strncmp(path, tmp, length) == 0 && (tmp[length] == '/' || tmp[length] == '\0');
}

int open_folder(int parent, const char *name) {
  int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (folder < 0) fail("open a folder for");
  return folder;
}

void close_waiting(void) {
  if (waiting_count > 0 && syscall(CLOSE_RANGE, first_waiting, first_waiting + waiting_count - 1, 0) != 0)
    fail("close the files before");
  waiting_count = 0;
}

// System calls are what a small file costs under gVisor. Files that are opened in a row get numbers in a row.
void close_later(int file) {
  if (file != first_waiting + waiting_count || waiting_count == CLOSED_AT_ONCE) close_waiting();
  if (waiting_count++ == 0) first_waiting = file;
}

bool is_dots(const char *name) { return strcmp(name, ".") == 0 || strcmp(name, "..") == 0; }

// Errors, files, processes and time.
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "launcher.h"

static const char *error_log;

void errors_go_to(const char *log) { error_log = log; }

// The shim shows the log's last entry of level "error", which is how a cause reaches the pod's Events.
void log_error(const char *message) {
  FILE *log = error_log ? fopen(error_log, "ae") : NULL;
  if (!log) return;
  fputs("{\"level\":\"error\",\"msg\":\"sandglass: ", log);
  for (const unsigned char *at = (const unsigned char *)message; *at; at++) {
    if (*at < ' ' || *at == '"' || *at == '\\')
      fprintf(log, "\\u%04x", *at);
    else
      fputc(*at, log);
  }
  fputs("\"}\n", log);
  fclose(log);
}

void fail(const char *form, ...) {
  char message[MESSAGE_MAX];
  va_list arguments;
  va_start(arguments, form);
  vsnprintf(message, sizeof message, form, arguments);
  va_end(arguments);
  log_error(message);
  fprintf(stderr, "%s%s\n", error_log ? "sandglass: " : "", message);
  exit(1);
}

void path_of(char path[PATH_MAX], const char *form, ...) {
  va_list arguments;
  va_start(arguments, form);
  int length = vsnprintf(path, PATH_MAX, form, arguments);
  va_end(arguments);
  if (length < 0 || length >= PATH_MAX) fail("a path is longer than %d bytes", PATH_MAX - 1);
}

// Reads to the end. Keeps what fits in the buffer, as a string, and returns the whole length.
ssize_t read_all(int descriptor, char *buffer, size_t size) {
  size_t total = 0;
  ssize_t count;
  do {
    char excess[512];
    bool fits = total < size - 1;
    count = read(descriptor, fits ? buffer + total : excess, fits ? size - 1 - total : sizeof excess);
    if (count > 0) total += count;
  } while (count > 0 || (count < 0 && errno == EINTR));
  buffer[total < size ? total : size - 1] = '\0';
  return count < 0 ? -1 : (ssize_t)total;
}

// Returns the length, or -1 with errno set; EFBIG if the file does not fit.
ssize_t read_file(const char *path, char *buffer, size_t size) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return -1;
  ssize_t length = read_all(file, buffer, size);
  close(file);
  if (length < (ssize_t)size) return length;
  errno = EFBIG;
  return -1;
}

bool write_number(const char *path, int open_flags, long number) {
  int file = open(path, O_WRONLY | O_CLOEXEC | open_flags, 0644);
  if (file < 0) return false;
  bool written = dprintf(file, "%ld", number) > 0;
  return close(file) == 0 && written;
}

// In one step, so that no reader sees a part of it. `parts` end in NULL, and `ending` follows each.
void replace_file(const char *path, char *const *parts, const char *ending) {
  char next[PATH_MAX];
  path_of(next, "%s.next", path);
  FILE *file = fopen(next, "we");
  if (!file) fail("cannot write %s: %m", next);
  bool written = true;
  while (written && *parts) written = fprintf(file, "%s%s", *parts++, ending) >= 0;
  if (fclose(file) != 0 || !written || rename(next, path) != 0) fail("cannot write %s: %m", path);
}

size_t count_files(const char *pattern) {
  glob_t found;
  size_t count = glob(pattern, GLOB_NOSORT, NULL, &found) == 0 ? found.gl_pathc : 0;
  globfree(&found);
  return count;
}

int exit_code_of(pid_t child) {
  int status;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR) fail("cannot wait for process %d: %m", child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void release_stdio(void) {
  if (!freopen("/dev/null", "r", stdin) || !freopen("/dev/null", "w", stdout) || !freopen("/dev/null", "w", stderr))
    fail("cannot open /dev/null: %m");
}

// As far as the node allows. Each line of the file is NUMBER:CONTROLLERS:PATH, with no controllers on cgroup v2.
void join_cgroups_of(pid_t member, pid_t joiner) {
  char path[PATH_MAX], lines[8192], *rest = lines;
  path_of(path, "/proc/%d/cgroup", member);
  if (read_file(path, lines, sizeof lines) < 0) return;
  for (char *line; (line = strsep(&rest, "\n"));) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (!line) continue;
    const char *name = strchr(controllers, '=');
    path_of(path, "/sys/fs/cgroup/%s%s/cgroup.procs", name ? name + 1 : controllers, line);
    write_number(path, 0, joiner);
  }
}

long long nanos(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

// Picks among the processes of a container.
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest.h"

enum { LINE_MAX_BYTES = 256 };

struct process {
  pid_t pid;
  char name[LINE_MAX_BYTES], state;
  long long kibibytes;
  unsigned long long pending_signals;
};

static bool look_at(pid_t pid, struct process *process) {
  char line[LINE_MAX_BYTES];
  snprintf(line, sizeof line, "/proc/%d/status", pid);
  FILE *status = fopen(line, "r");
  if (!status) return false;
  *process = (struct process){.pid = pid};
  while (fgets(line, sizeof line, status)) {
    sscanf(line, "Name: %255[^\n]", process->name);
    sscanf(line, "State: %c", &process->state);
    sscanf(line, "VmRSS: %lld", &process->kibibytes);
    sscanf(line, "ShdPnd: %llx", &process->pending_signals);
  }
  fclose(status);
  return true;
}

static int is_another_process(const struct dirent *entry) {
  return atoi(entry->d_name) > 0 && atoi(entry->d_name) != getpid();
}

// In order of their numbers. The list is never freed.
static int list_processes(struct dirent ***entries) { return scandir("/proc", entries, is_another_process, versionsort); }

// A process that was stopped already has left the halt's SIGSTOP pending. Release 20240729 does not show that.
static bool was_stopped_before(const struct process *process) {
  return process->state == 'T' && process->pending_signals & 1ULL << (SIGSTOP - 1);
}

int continue_picked(void) {
  struct dirent **entries;
  struct process process;
  int count = list_processes(&entries), stopped = 0;
  for (int i = 0; i < count; i++) stopped += look_at(atoi(entries[i]->d_name), &process) && was_stopped_before(&process);
  // Children first, or a shell would see its job stopped.
  for (int i = count - 1; stopped > 0 && i >= 0; i--)
    if (look_at(atoi(entries[i]->d_name), &process) && !was_stopped_before(&process)) kill(process.pid, SIGCONT);
  return stopped > 0 ? 0 : 1;
}

// On its stderr, where whoever ran it is looking. A file is left alone, since it may hold data.
static void tell_of_death(const struct process *process) {
  char path[LINE_MAX_BYTES];
  struct stat status;
  snprintf(path, sizeof path, "/proc/%d/fd/2", process->pid);
  if (stat(path, &status) != 0 || S_ISREG(status.st_mode)) return;
  int errors = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY);
  if (errors < 0) return;
  dprintf(errors, "sandglass: the sandbox is out of memory, so its largest process is killed: %s, with %lld MiB\n",
          process->name, process->kibibytes >> 10);
  close(errors);
}

int offer_largest(void) {
  struct dirent **entries;
  struct process process, largest = {0};
  for (int i = list_processes(&entries) - 1; i >= 0; i--)
    if (look_at(atoi(entries[i]->d_name), &process) && process.kibibytes > largest.kibibytes) largest = process;
  printf("%lld %d\n", largest.kibibytes, largest.pid);
  fflush(stdout);
  if (getchar() == EOF || largest.pid == 0) return 0;
  signal(SIGPIPE, SIG_IGN);
  tell_of_death(&largest);
  kill(largest.pid, SIGKILL);
  // It may be in a long system call. A sleep would not end on a clock that stands.
  while (look_at(largest.pid, &process) && process.kibibytes > 0) sched_yield();
  return 0;
}

// What the agent needs of the node and a JVM cannot do.
//
//   sandglass-host run PROGRAM [ARG...]         runs a program among the node's files instead of the agent's
//   sandglass-host pass FILE PROGRAM [ARG...]   runs a program with a file open for reading as descriptor 3
//   sandglass-host spoil PID FOLDER             makes the checkpoint fail that this process is writing to this folder
//   sandglass-host weigh PID                    prints the size of what a checkpoint of this sentry would save
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "checkpoint.h"

enum { EXIT_USAGE = 2, EXIT_CANNOT_RUN = 127, PASSED_DESCRIPTOR = 3 };

static int run(char **command) {
  int mounts = open("/proc/1/ns/mnt", O_RDONLY | O_CLOEXEC);
  if (mounts < 0 || setns(mounts, CLONE_NEWNS) != 0) {
    perror("cannot enter the node's mount namespace (the agent must be privileged, with hostPID)");
  } else {
    execvp(command[0], command);
    perror(command[0]);
  }
  if (mounts >= 0) close(mounts);
  return EXIT_CANNOT_RUN;
}

static int pass(const char *file, char **command) {
  close(PASSED_DESCRIPTOR);
  int descriptor = open(file, O_RDONLY);
  if (descriptor == PASSED_DESCRIPTOR) execvp(command[0], command);
  perror(descriptor == PASSED_DESCRIPTOR ? command[0] : file);
  if (descriptor >= 0) close(descriptor);
  return EXIT_CANNOT_RUN;
}

int main(int argc, char **argv) {
  if (argc > 2 && strcmp(argv[1], "run") == 0) return run(argv + 2);
  if (argc > 3 && strcmp(argv[1], "pass") == 0) return pass(argv[2], argv + 3);
  if (argc == 4 && strcmp(argv[1], "spoil") == 0) return spoil(atoi(argv[2]), argv[3]);
  if (argc == 3 && strcmp(argv[1], "weigh") == 0) return weigh(atoi(argv[2]));
  fputs("usage: sandglass-host run PROGRAM [ARG...] | pass FILE PROGRAM [ARG...] | spoil PID FOLDER | weigh PID\n", stderr);
  return EXIT_USAGE;
}

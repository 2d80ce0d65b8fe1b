// Does what ordinary programs do and busybox cannot.
//
//   ordinary euid        prints the effective user, which a setuid copy changes
//   ordinary hold MIB    takes that much memory, prints "held" and keeps it
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MIB = 1 << 20, MICROS_PER_MIB = 20000 };

// Slowly, so that the node's reaction does not depend on how busy the machine is.
static int hold(int mebibytes) {
  for (int taken = 0; taken < mebibytes; taken++) {
    char *memory = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return 1;
    memset(memory, 1, MIB);
    usleep(MICROS_PER_MIB);
  }
  puts("held");
  fflush(stdout);
  return pause();
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "euid") == 0) return printf("%d\n", geteuid()) < 0;
  if (argc == 3 && strcmp(argv[1], "hold") == 0) return hold(atoi(argv[2]));
  fputs("usage: ordinary euid | hold MIB\n", stderr);
  return 2;
}

#include <stdio.h>
#include <string.h>

#include "guest.h"

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "tick") == 0) return tick();
  if (argc == 2 && strcmp(argv[1], "look") == 0) return look();
  fputs("usage: sandglass-guest tick | look\n", stderr);
  return 2;
}

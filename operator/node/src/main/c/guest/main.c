#include <stdio.h>
#include <string.h>

#include "guest.h"

int main(int argc, char **argv) {
  bool own_tmp = argc == 3 && strcmp(argv[2], "--own-tmp") == 0;
  if (argc == 2 && strcmp(argv[1], "tick") == 0) return tick();
  if (argc == 2 && strcmp(argv[1], "look") == 0) return look();
  if (argc == 2 + own_tmp && strcmp(argv[1], "pack") == 0) return pack(own_tmp);
  if (argc == 2 + own_tmp && strcmp(argv[1], "unpack") == 0) return unpack(own_tmp);
  if (argc > 3 && strcmp(argv[1], "gate") == 0) return wait_at_gate(argv[2], argv + 3);
  fputs("usage: sandglass-guest tick | look | pack [--own-tmp] | unpack [--own-tmp] | gate FOLDER COMMAND...\n", stderr);
  return 2;
}

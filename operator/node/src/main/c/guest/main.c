#include <stdio.h>
#include <string.h>

#include "guest.h"

// An agent that died just after it had opened the gate leaves the next one to send the archive again.
static int discard(void) {
  char ignored[BUFSIZ];
  while (fread(ignored, 1, sizeof ignored, stdin) > 0) {
  }
  return 0;
}

int main(int argc, char **argv) {
  bool own_tmp = argc == 3 && strcmp(argv[2], "--own-tmp") == 0;
  if (argc == 2 && strcmp(argv[1], "tick") == 0) return tick();
  if (argc == 2 && strcmp(argv[1], "look") == 0) return look();
  if (argc == 2 + own_tmp && strcmp(argv[1], "pack") == 0) return pack(own_tmp);
  if (argc == 2 + own_tmp && strcmp(argv[1], "unpack") == 0) return unpack(own_tmp);
  if (argc == 2 + own_tmp && strcmp(argv[1], "unpack-at-gate") == 0) return is_gate_shut() ? unpack(own_tmp) : discard();
  if (argc > 3 && strcmp(argv[1], "gate") == 0) return wait_at_gate(argv[2], argv + 3);
  if (argc == 2 && strcmp(argv[1], "continue-picked") == 0) return continue_picked();
  if (argc == 2 && strcmp(argv[1], "offer-largest") == 0) return offer_largest();
  if (argc == 5 && strcmp(argv[1], "show-limits") == 0) return show_limits(argv[2], argv[3], argv[4]);
  fputs("usage: sandglass-guest tick | look | pack [--own-tmp] | unpack[-at-gate] [--own-tmp] | gate FOLDER COMMAND...\n"
        "       sandglass-guest continue-picked | offer-largest | show-limits MEMORY QUOTA PERIOD\n",
        stderr);
  return 2;
}

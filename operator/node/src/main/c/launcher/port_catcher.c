// Leads all connections to 127.0.0.1 in a network namespace to one listener, whatever their port.
//
// That takes a BPF program of the type sk_lookup, which Linux has had since 5.9. It changes no firewall, and it is gone once
// its descriptors are closed. musl has no <linux/bpf.h>, so the few numbers and layouts are written out.
#include <arpa/inet.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "launcher.h"

enum { MAP_CREATE = 0, MAP_UPDATE = 2, PROGRAM_LOAD = 5, LINK_CREATE = 28 };
enum { SOCKET_MAP = 15, SK_LOOKUP_PROGRAM = 30, SK_LOOKUP_HOOK = 36, IS_A_MAP = 1 };
enum { MAP_LOOKUP = 1, SK_RELEASE = 86, SK_ASSIGN = 124, PASS = 1, LOCAL_IP4_AT = 40 };
enum { LOAD_WIDE = 0x18, LOAD_WORD = 0x61, STORE_WORD = 0x62, ADD = 0x07, SET = 0xb7, COPY = 0xbf };
enum { SKIP_IF = 0x15, SKIP_UNLESS = 0x55, CALL = 0x85, RETURN = 0x95 };

struct instruction {
  uint8_t code, to : 4, from : 4;
  int16_t offset;
  int32_t value;
};

// Each command has its own layout, and the kernel wants zeros in the rest.
union request {
  char all[128];
  struct {
    uint32_t type, key_size, value_size, entries;
  } map;
  struct {
    uint64_t map, key, value;
  } entry;
  struct {
    uint32_t type, length;
    uint64_t instructions, license;
    char defaults[44];
    uint32_t hook;
  } program;
  struct {
    uint32_t program, namespace, hook;
  } link;
};

static int bpf(int command, union request *request) { return (int)syscall(SYS_bpf, command, request, sizeof *request); }

static int map_of(int listener) {
  uint32_t key = 0;
  uint64_t value = listener;
  union request create = {0}, update = {0};
  create.map = (typeof(create.map)){SOCKET_MAP, sizeof key, sizeof value, 1};
  int map = bpf(MAP_CREATE, &create);
  update.entry = (typeof(update.entry)){map, (uintptr_t)&key, (uintptr_t)&value};
  return map < 0 || bpf(MAP_UPDATE, &update) < 0 ? -1 : map;
}

// The kernel refuses to give a TCP listener anything but TCP, and the lookup then goes on as usual.
static int program_for(int map) {
  const struct instruction program[] = {
      {COPY, 6, 1, 0, 0},  // the packet
      {LOAD_WORD, 2, 6, LOCAL_IP4_AT, 0},
      {SKIP_UNLESS, 2, 0, 14, (int32_t)htonl(INADDR_LOOPBACK)},
      {STORE_WORD, 10, 0, -4, 0},  // the key, on the stack
      {COPY, 2, 10, 0, 0},
      {ADD, 2, 0, 0, -4},
      {LOAD_WIDE, 1, IS_A_MAP, 0, map},
      {0, 0, 0, 0, 0},
      {CALL, 0, 0, 0, MAP_LOOKUP},
      {SKIP_IF, 0, 0, 7, 0},
      {COPY, 7, 0, 0, 0},  // the listener
      {COPY, 1, 6, 0, 0},
      {COPY, 2, 7, 0, 0},
      {SET, 3, 0, 0, 0},
      {CALL, 0, 0, 0, SK_ASSIGN},
      {COPY, 1, 7, 0, 0},
      {CALL, 0, 0, 0, SK_RELEASE},
      {SET, 0, 0, 0, PASS},
      {RETURN, 0, 0, 0, 0},
  };
  union request load = {0};
  load.program = (typeof(load.program)){.type = SK_LOOKUP_PROGRAM,
                                        .length = sizeof program / sizeof *program,
                                        .instructions = (uintptr_t)program,
                                        .license = (uintptr_t) "Apache-2.0",
                                        .hook = SK_LOOKUP_HOOK};
  return bpf(PROGRAM_LOAD, &load);
}

// Lasts as long as this process. getsockname tells an accepted connection's port.
bool ports_catch(int namespace, int listener) {
  int map = map_of(listener), program = map < 0 ? -1 : program_for(map);
  union request attach = {0};
  attach.link = (typeof(attach.link)){program, namespace, SK_LOOKUP_HOOK};
  return program >= 0 && bpf(LINK_CREATE, &attach) >= 0;
}

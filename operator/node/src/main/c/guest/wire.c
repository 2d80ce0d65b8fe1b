#include <stdio.h>
#include <string.h>

#include "files.h"

// Large buffers, because a system call is dear under gVisor.
void wire_begin(void) {
  static char input[1 << 16], output[1 << 16];
  setvbuf(stdin, input, _IOFBF, sizeof input);
  setvbuf(stdout, output, _IOFBF, sizeof output);
}

static void put(const void *bytes, size_t length) {
  if (fwrite(bytes, 1, length, stdout) != length) fail("send");
}

void put_number(uint64_t number, int bytes) {
  while (bytes--) put(&(uint8_t){number >> 8 * bytes}, 1);
}

void put_counted(const void *bytes, size_t length) {
  put_number(length, 4);
  put(bytes, length);
}

void put_text(const char *text) { put_counted(text, strlen(text)); }

void put_flush(void) {
  if (fflush(stdout) != 0) fail("send");
}

static void get(void *bytes, size_t length) {
  if (fread(bytes, 1, length, stdin) != length) damaged("it ends early");
}

uint64_t get_number(int bytes) {
  uint64_t number = 0;
  for (uint8_t byte; bytes--; number = number << 8 | byte) get(&byte, 1);
  return number;
}

size_t get_counted(void *bytes, size_t limit) {
  size_t length = get_number(4);
  if (length > limit) damaged("a length is out of range");
  get(bytes, length);
  return length;
}

size_t get_text(char *text, size_t limit) {
  size_t length = get_counted(text, limit);
  text[length] = '\0';
  if (strlen(text) != length) damaged("a name holds a zero byte");
  return length;
}

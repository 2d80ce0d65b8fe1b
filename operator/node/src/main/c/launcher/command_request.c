// Turns a session's request into the description of a command that runsc reads.
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "command.h"

static bool read_exactly(int input, void *buffer, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = read(input, (char *)buffer + done, size - done);
    if (count > 0)
      done += count;
    else if (count == 0 || errno != EINTR)
      return false;
  }
  return true;
}

// A length in four bytes, and then that many bytes of words, each ending in NUL. False for anything else.
bool request_read(struct request *request, int input) {
  uint32_t number;
  if (!read_exactly(input, &number, sizeof number)) return false;
  request->length = ntohl(number);
  return request->length > 0 && request->length <= REQUEST_MAX && read_exactly(input, request->words, request->length) &&
         request->words[request->length - 1] == '\0';
}

static void print_words(const struct request *request, FILE *file) {
  fputc('"', file);
  for (size_t i = 0; i + 1 < request->length; i++) {
    unsigned char byte = request->words[i];
    if (byte == '\0')
      fputs("\",\"", file);
    else if (byte < ' ' || byte == '"' || byte == '\\')
      fprintf(file, "\\u%04x", byte);
    else
      fputc(byte, file);
  }
  fputc('"', file);
}

// `process` is the session's own description, whose list of arguments is empty. All else in it holds for the command.
// It closes the output. A write fails only if runsc has ended, which then tells why.
void request_describe(const struct request *request, const char *process, int output) {
  const char *arguments = json_after(process, "\"args\":[");
  if (!arguments) fail("the session's process has no arguments");
  FILE *file = fdopen(output, "w");
  if (!file) fail("cannot describe the command: %m");
  fwrite(process, 1, arguments - process, file);
  print_words(request, file);
  fputs(arguments, file);
  fclose(file);
}

// A file's bytes, without its pages of zeros.
// gVisor's writable files have no SEEK_HOLE and a made-up st_blocks, so holes can be found only by reading them.
#include <unistd.h>

#include "files.h"

enum { PAGE = 4096, QUIET_BYTES_MAX = 1 << 30 };
typedef uint64_t words __attribute__((vector_size(16), may_alias));

static _Alignas(PAGE) char buffer[EXTENT_MAX];

static bool is_zero_page(size_t at) {
  const words *page = (const words *)(buffer + at);
  words any = {0};
  for (size_t i = 0; i < PAGE / sizeof any; i += 4) any |= page[i] | page[i + 1] | page[i + 2] | page[i + 3];
  return (any[0] | any[1]) == 0;
}

static void put_extent(off_t offset, const char *bytes, size_t length) {
  put_number(offset, 8);
  put_counted(bytes, length);
}

static void put_pages(off_t offset, size_t length) {
  for (size_t start = 0, end; start < length; start = end + PAGE) {
    for (end = start; end < length && (end + PAGE > length || !is_zero_page(end));) end += PAGE;
    if (end > start) put_extent(offset + start, buffer + start, (end < length ? end : length) - start);
  }
}

void put_content(int file, off_t size) {
  put_number(size, 8);
  for (off_t offset = 0, flushed = 0; offset < size;) {
    ssize_t length = pread(file, buffer, size - offset < EXTENT_MAX ? size - offset : EXTENT_MAX, offset);
    if (length < 0) fail("read");
    if (length == 0) break;
    put_pages(offset, length);
    offset += length;
    // Only a failed write tells this process, in a long hole, that the agent has given up.
    if (offset - flushed >= QUIET_BYTES_MAX && offset < size) {
      put_extent(flushed = offset, buffer, 0);
      put_flush();
    }
  }
  put_extent(size, buffer, 0);
}

static void write_at(int file, size_t length, off_t offset) {
  for (size_t done = 0; done < length;) {
    ssize_t written = pwrite(file, buffer + done, length - done, offset + done);
    if (written <= 0) fail("write");
    done += written;
  }
}

void get_content(int file) {
  uint64_t size = get_number(8);
  if (size > INT64_MAX) damaged("a size is out of range");
  uint64_t written = 0;
  for (uint64_t end = 0;;) {
    uint64_t offset = get_number(8);
    size_t length = get_counted(buffer, sizeof buffer);
    if (offset < end || offset > size || length > size - offset) damaged("an extent is out of place");
    if (offset == size) break;
    if (file >= 0) write_at(file, length, offset);
    end = offset + length;
    if (length > 0) written = end;
  }
  if (file >= 0 && written < size && ftruncate(file, size) != 0) fail("set the size of");
}

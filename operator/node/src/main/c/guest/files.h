// What packing and unpacking share. ArchiveCopier.java describes the format.
// Nothing here may sleep or use a timeout: the guest's clocks can be frozen.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#define ARCHIVE_MAGIC 0x534746494c45530aULL  // "SGFILES\n"
enum { ARCHIVE_VERSION = 1, DEPTH_MAX = 2048, TREE_PATH_MAX = 65535, EXTENT_MAX = 1 << 20 };
enum { XATTR_BYTES_MAX = 65536 };
enum tag {
  TAG_FOLDER = 'F',
  TAG_END = 'E',
  TAG_FILE = 'R',
  TAG_SYMLINK = 'S',
  TAG_HARD_LINK = 'H',
  TAG_NODE = 'N',
  TAG_DELETED = 'D',
  TAG_QUESTION = '?',
  TAG_OPEN_GATE = 'G',
};

// wire.c: big-endian numbers and counted bytes, on stdin and stdout.
void wire_begin(void);
void put_number(uint64_t number, int bytes);
void put_counted(const void *bytes, size_t length);
void put_text(const char *text);
void put_flush(void);
uint64_t get_number(int bytes);
size_t get_counted(void *bytes, size_t limit);
size_t get_text(char *text, size_t limit);  // `text` has room for limit + 1

// place.c: where in the tree the walk is.
void place_begin(bool own_tmp);
void place_enter(const char *name);
void place_leave(void);
const char *place_path(void);  // "" at the top, "/a/b" below it
int place_depth(void);
bool place_is_foreign(void);  // a mount that is not the container's own /tmp
bool place_leads_to_tmp(void);
int open_folder(int parent, const char *name);
void close_later(int file);
void close_waiting(void);
bool is_dots(const char *name);
_Noreturn void fail(const char *action);  // with the place and errno
_Noreturn void damaged(const char *problem);
void *allocated(void *memory);

// attributes.c
void put_attributes(const struct stat *status);
void get_attributes(struct stat *status);
void apply_attributes(int parent, const char *name, const struct stat *status);
void apply_times(int parent, const char *name, const struct stat *status);
void put_xattrs(int file);
void clear_xattrs(int file);
void get_xattrs(int file);  // -1 discards them

// content.c
void put_content(int file, off_t size);
void get_content(int file);  // -1 discards it

// gate.c
void open_gate(void);

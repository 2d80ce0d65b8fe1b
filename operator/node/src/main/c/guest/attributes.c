// Modes, owners, times and extended attributes, in both directions.
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "files.h"

static char names[XATTR_BYTES_MAX], value[XATTR_BYTES_MAX];

static void put_time(struct timespec time) {
  // gVisor reports a time before 1970 with negative nanoseconds, in an unsigned field of 32 bits.
  int32_t nanos = (int32_t)time.tv_nsec;
  put_number(time.tv_sec - (nanos < 0), 8);
  put_number(nanos < 0 ? nanos + 1000000000 : nanos, 4);
}

static void get_time(struct timespec *time) {
  time->tv_sec = get_number(8);
  time->tv_nsec = get_number(4);
  if (time->tv_nsec >= 1000000000) damaged("a time is out of range");
}

void put_attributes(const struct stat *status) {
  put_number(status->st_mode, 4);
  put_number(status->st_uid, 4);
  put_number(status->st_gid, 4);
  put_time(status->st_atim);
  put_time(status->st_mtim);
}

void get_attributes(struct stat *status) {
  status->st_mode = get_number(4);
  status->st_uid = get_number(4);
  status->st_gid = get_number(4);
  get_time(&status->st_atim);
  get_time(&status->st_mtim);
}

// `status` must have the file's real type, or the mode would be set through a link.
void apply_attributes(int parent, const char *name, const struct stat *status) {
  // The owner goes first, because setting it clears the set-id bits.
  if (fchownat(parent, name, status->st_uid, status->st_gid, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno == EROFS && S_ISDIR(status->st_mode)) return;  // A read-only root, on the way to /tmp.
    fail("set the owner of");
  }
  if (!S_ISLNK(status->st_mode) && fchmodat(parent, name, status->st_mode & 07777, 0) != 0) fail("set the mode of");
  apply_times(parent, name, status);
}

void apply_times(int parent, const char *name, const struct stat *status) {
  if (utimensat(parent, name, (struct timespec[]){status->st_atim, status->st_mtim}, AT_SYMLINK_NOFOLLOW) != 0)
    fail("set the times of");
}

// Fills `names`, and returns their end.
static char *list_xattrs(int file) {
  ssize_t length = flistxattr(file, names, sizeof names);
  if (length < 0 && errno != EOPNOTSUPP) fail("list the extended attributes of");
  return names + (length < 0 ? 0 : length);
}

// The others, such as security labels, are the node's, and gVisor lets no guest set them.
static bool is_saved(const char *name) { return strncmp(name, "user.", 5) == 0 || strncmp(name, "trusted.", 8) == 0; }

void put_xattrs(int file) {
  for (char *name = names, *end = list_xattrs(file); name < end; name += strlen(name) + 1) {
    if (!is_saved(name)) continue;
    ssize_t length = fgetxattr(file, name, value, sizeof value);
    if (length < 0) fail("read an extended attribute of");
    put_text(name);
    put_counted(value, length);
  }
  put_text("");
}

void clear_xattrs(int file) {
  for (char *name = names, *end = list_xattrs(file); name < end; name += strlen(name) + 1)
    if (is_saved(name) && fremovexattr(file, name) != 0 && errno != EROFS) fail("remove an extended attribute of");
}

void get_xattrs(int file) {
  for (char name[NAME_MAX + 1]; get_text(name, NAME_MAX) > 0;) {
    size_t length = get_counted(value, sizeof value);
    if (!is_saved(name)) damaged("an extended attribute is neither user nor trusted");
    if (file >= 0 && fsetxattr(file, name, value, length, 0) != 0 && errno != EROFS)
      fail("set an extended attribute of");
  }
}

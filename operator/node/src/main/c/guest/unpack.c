// Every step names one entry of an open folder and follows no link, so that no archive reaches into a volume.
// Under a mount, records are read with SKIPPED for a folder, and have no effect.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "files.h"
#include "guest.h"

enum { SKIPPED = -1 };

static void check_name(const char *name) {
  if (!*name || is_dots(name) || strchr(name, '/')) damaged("a name is not that of a folder's entry");
}

// False if a mount keeps the entry in place.
static bool remove_entry(int parent, const char *name) {
  if (place_is_foreign()) return false;
  struct stat status;
  if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno == ENOENT) return true;
    fail("examine");
  }
  bool removable = true;
  if (S_ISDIR(status.st_mode)) {
    DIR *entries = allocated(fdopendir(open_folder(parent, name)));
    for (struct dirent *entry; (entry = readdir(entries));) {
      if (is_dots(entry->d_name)) continue;
      place_enter(entry->d_name);
      removable &= remove_entry(dirfd(entries), entry->d_name);
      place_leave();
    }
    closedir(entries);
  }
  if (!removable) return false;
  if (unlinkat(parent, name, S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0) == 0) return true;
  if (errno != EBUSY) fail("remove");
  return false;
}

static void link_to(char *path, int parent, const char *name) {
  int folder = open_folder(AT_FDCWD, ".");
  for (char *slash; (slash = strchr(path, '/')); path = slash + 1) {
    *slash = '\0';
    check_name(path);
    int next = open_folder(folder, path);
    close(folder);
    folder = next;
  }
  check_name(path);
  if (linkat(folder, path, parent, name, 0) != 0) fail("make the hard link");
  close(folder);
}

static int create_file(int parent, const char *name, mode_t mode) {
  if (parent == SKIPPED) return SKIPPED;
  int file = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL, mode & 0777);
  if (file < 0 && errno == EEXIST) {
    if (!remove_entry(parent, name)) return SKIPPED;
    file = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL, mode & 0777);
  }
  if (file < 0) fail("create");
  return file;
}

// Most files are born with their owner and mode. `born` is what the last one in this folder had, when asked for its mode.
static void unpack_file(int parent, const char *name, const struct stat *status, struct stat *born) {
  int file = create_file(parent, name, status->st_mode);
  get_xattrs(file);
  get_content(file);
  if (file == SKIPPED) return;
  if (born->st_mode != status->st_mode && fstat(file, born) != 0) fail("examine");
  close_later(file);
  if (born->st_mode == status->st_mode && born->st_uid == status->st_uid && born->st_gid == status->st_gid)
    apply_times(parent, name, status);
  else
    apply_attributes(parent, name, status);
}

static void unpack_leaf(enum tag tag, int parent, const char *name, struct stat *status) {
  static char text[TREE_PATH_MAX + 1];
  bool wanted = parent != SKIPPED && remove_entry(parent, name);
  mode_t type = status->st_mode & S_IFMT;
  if (tag == TAG_SYMLINK && type == S_IFLNK) {
    get_text(text, PATH_MAX);
    if (wanted && symlinkat(text, parent, name) != 0) fail("make the link");
  } else if (tag == TAG_NODE && (type == S_IFIFO || type == S_IFCHR || type == S_IFBLK)) {
    dev_t device = get_number(8);
    if (wanted && mknodat(parent, name, type | 0600, device) != 0) fail("create");
  } else if (tag == TAG_HARD_LINK) {
    get_text(text, TREE_PATH_MAX);
    if (!wanted) return;
    link_to(text, parent, name);
    struct stat linked;
    if (fstatat(parent, name, &linked, AT_SYMLINK_NOFOLLOW) != 0) fail("examine");
    if ((linked.st_mode & S_IFMT) != type) damaged("a hard link has another type than its file");
  } else {
    damaged("a record is of no known kind");
  }
  // A hard link needs this too: gVisor's overlay gives a file to whoever links it.
  if (wanted) apply_attributes(parent, name, status);
}

static int make_folder(int parent, const char *name) {
  if (parent == SKIPPED) return SKIPPED;
  struct stat status;
  if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode)) {
    if (!remove_entry(parent, name)) return SKIPPED;
    if (mkdirat(parent, name, 0700) != 0) fail("create");
  }
  return open_folder(parent, name);
}

static void unpack_record(enum tag tag, int parent, struct stat *born);

// Closes `folder`.
static void unpack_folder(int folder, const struct stat *status) {
  if (folder != SKIPPED) clear_xattrs(folder);
  get_xattrs(folder);
  struct stat born = {0};
  for (enum tag tag; (tag = get_number(1)) != TAG_END;) unpack_record(tag, folder, &born);
  if (folder == SKIPPED) return;
  apply_attributes(folder, ".", status);
  close(folder);
}

static void unpack_record(enum tag tag, int parent, struct stat *born) {
  char name[NAME_MAX + 1];
  get_text(name, NAME_MAX);
  check_name(name);
  place_enter(name);
  if (place_is_foreign()) parent = SKIPPED;
  if (tag == TAG_DELETED) {
    if (parent != SKIPPED) remove_entry(parent, name);
  } else {
    struct stat status;
    get_attributes(&status);
    if (tag == TAG_FOLDER && S_ISDIR(status.st_mode))
      unpack_folder(make_folder(parent, name), &status);
    else if (tag == TAG_FILE && S_ISREG(status.st_mode))
      unpack_file(parent, name, &status, born);
    else
      unpack_leaf(tag, parent, name, &status);
  }
  place_leave();
}

int unpack(bool own_tmp) {
  umask(0);
  wire_begin();
  place_begin(own_tmp);
  if (get_number(8) != ARCHIVE_MAGIC || get_number(4) != ARCHIVE_VERSION) damaged("its format is unknown");
  if (get_number(1) != TAG_FOLDER || get_number(4) != 0) damaged("it does not begin with the root folder");
  struct stat status;
  get_attributes(&status);
  unpack_folder(open_folder(AT_FDCWD, "."), &status);
  close_waiting();  // A program that is open for writing may not be run.
  if (getchar() == TAG_OPEN_GATE) open_gate();
  return 0;
}

// gVisor copies a file up, with all its parents, before any change, and the copies get new ctimes. So whatever still
// has the ctime that the agent sees in the image is unchanged, with all that is below it.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "files.h"
#include "guest.h"

enum { NO_FOLDER = -1 };

struct original {
  char *name;
  int64_t ctime;
  int folder_number;
  bool still_there;
};

// What the image has in one folder, in order of name.
struct listing {
  struct original *entries;
  size_t count;
};

struct first_name {
  dev_t device;
  ino_t inode;
  char path[];
};

static int compare_originals(const void *first, const void *second) {
  return strcmp(((const struct original *)first)->name, ((const struct original *)second)->name);
}

static int compare_inodes(const void *first, const void *second) {
  return memcmp(first, second, offsetof(struct first_name, path));
}

static void get_listing(struct listing *listing) {
  static char name[NAME_MAX + 1];
  size_t room = 0;
  for (int folders = 0; get_text(name, NAME_MAX) > 0;) {
    if (listing->count == room)
      listing->entries = allocated(reallocarray(listing->entries, room = 2 * room + 16, sizeof(struct original)));
    struct original *entry = &listing->entries[listing->count++];
    *entry = (struct original){.name = allocated(strdup(name)), .ctime = get_number(8)};
    entry->folder_number = get_number(1) ? folders++ : NO_FOLDER;
  }
  if (listing->count > 0) qsort(listing->entries, listing->count, sizeof(struct original), compare_originals);
}

static void ask_for_listing(struct listing *listing, int folder_number) {
  put_number(TAG_QUESTION, 1);
  put_number(place_depth(), 4);
  put_number(folder_number, 4);
  put_flush();
  get_listing(listing);
}

// The path under which this file is in the archive already, if it is.
static const char *earlier_name(const struct stat *status) {
  static void *names;
  if (status->st_nlink < 2) return NULL;
  struct first_name *name = allocated(malloc(sizeof *name + strlen(place_path()) + 1));
  name->device = status->st_dev;
  name->inode = status->st_ino;
  strcpy(name->path, place_path());
  struct first_name *first = *(struct first_name **)allocated(tsearch(name, &names, compare_inodes));
  if (first == name) return NULL;
  free(name);
  return first->path + 1;
}

static void put_head(enum tag tag, const char *name, const struct stat *status) {
  put_number(tag, 1);
  put_text(name);
  put_attributes(status);
}

static void pack_leaf(int parent, const char *name, const struct stat *status) {
  const char *earlier = earlier_name(status);
  if (earlier) {
    put_head(TAG_HARD_LINK, name, status);
    put_text(earlier);
  } else if (S_ISREG(status->st_mode)) {
    int file = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0) fail("open");
    put_head(TAG_FILE, name, status);
    put_xattrs(file);
    put_content(file, status->st_size);
    close_later(file);
  } else if (S_ISLNK(status->st_mode)) {
    static char target[PATH_MAX];
    ssize_t length = readlinkat(parent, name, target, sizeof target);
    if (length < 0) fail("read the link");
    put_head(TAG_SYMLINK, name, status);
    put_counted(target, length);
  } else {
    put_head(TAG_NODE, name, status);
    put_number(status->st_rdev, 8);
  }
}

static void pack_folder(int folder, const char *name, const struct stat *status, struct listing *image);

// False if the entry is to count as deleted.
static bool pack_entry(int parent, const char *name, const struct original *original) {
  if (place_is_foreign()) return true;
  struct stat status;
  if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) fail("examine");
  bool unchanged = original && original->ctime == status.st_ctim.tv_sec * 1000000000LL + status.st_ctim.tv_nsec;
  if (unchanged && !place_leads_to_tmp()) return true;
  if (S_ISSOCK(status.st_mode)) return false;  // It means nothing without the process that listens.
  if (S_ISDIR(status.st_mode)) {
    struct listing image = {0};
    if (original && original->folder_number != NO_FOLDER) ask_for_listing(&image, original->folder_number);
    pack_folder(open_folder(parent, name), name, &status, &image);
  } else if (!unchanged) {
    pack_leaf(parent, name, &status);
  }
  return true;
}

// Closes `folder` and frees `image`.
static void pack_folder(int folder, const char *name, const struct stat *status, struct listing *image) {
  put_head(TAG_FOLDER, name, status);
  put_xattrs(folder);
  DIR *entries = allocated(fdopendir(folder));
  for (struct dirent *entry; errno = 0, entry = readdir(entries);) {
    if (is_dots(entry->d_name)) continue;
    struct original key = {.name = entry->d_name};
    struct original *original = bsearch(&key, image->entries, image->count, sizeof key, compare_originals);
    place_enter(entry->d_name);
    if (pack_entry(folder, entry->d_name, original) && original) original->still_there = true;
    place_leave();
  }
  if (errno != 0) fail("list");
  closedir(entries);

  for (size_t i = 0; i < image->count; i++) {
    if (!image->entries[i].still_there) {
      put_number(TAG_DELETED, 1);
      put_text(image->entries[i].name);
    }
    free(image->entries[i].name);
  }
  free(image->entries);
  put_number(TAG_END, 1);
}

int pack(bool own_tmp) {
  wire_begin();
  place_begin(own_tmp);
  struct listing image = {0};
  get_listing(&image);
  struct stat status;
  if (stat(".", &status) != 0) fail("examine");
  put_number(ARCHIVE_MAGIC, 8);
  put_number(ARCHIVE_VERSION, 4);
  pack_folder(open_folder(AT_FDCWD, "."), "", &status, &image);
  put_flush();
  return 0;
}

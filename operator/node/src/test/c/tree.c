// The only program of the test image, which has no shell. It changes files in every way, and describes them.
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MUST(call) ((call) < 0 ? (perror(#call), exit(1)) : (void)0)

enum { BIG = 1 << 24 };

static void write_at(const char *path, off_t offset, const char *text) {
  int file;
  MUST(file = open(path, O_WRONLY | O_CREAT, 0644));
  MUST(pwrite(file, text, strlen(text), offset));
  close(file);
}

static void change_image(void) {
  write_at("edited", 2, "new");
  MUST(unlink("deleted"));
  MUST(unlink("gone/below/file") | rmdir("gone/below") | rmdir("gone"));
  MUST(unlink("remade/old") | rmdir("remade") | mkdir("remade", 0750));
  write_at("remade/new", 0, "new");
  MUST(rename("moved", "arrived"));
  MUST(unlink("to-link/file") | rmdir("to-link") | symlink("/", "to-link"));
  MUST(unlink("to-folder") | mkdir("to-folder", 0755));
  MUST(unlink("link-to-volume") | mkdir("link-to-volume", 0755));
  write_at("link-to-volume/file", 0, "not for the volume");
  MUST(chmod("a/b/mode", 0400));
  MUST(link("linked", "a/second-name"));
  MUST(unlink("odd \xff+%41\n/deleted\xfe"));
}

static void make_new(void) {
  write_at("\x80 \n\\\xff", 0, "odd");
  write_at("empty", 0, "");
  write_at("set-id", 0, "program");
  MUST(link("set-id", "set-id-too") | chown("set-id", 12, 34) | chmod("set-id", 06755));
  MUST(utimensat(AT_FDCWD, "set-id", (struct timespec[]){{1, 2}, {4102444800, 123456789}}, 0));
  write_at("ancient", 0, "old");
  MUST(utimensat(AT_FDCWD, "ancient", (struct timespec[]){{-1000, 5}, {-1000, 5}}, 0));
  MUST(symlink("../../../../etc/passwd", "up") | lchown("up", 5, 6) | link("up", "up-too"));
  MUST(mkfifo("fifo", 0620) | mknod("device", S_IFCHR | 0600, makedev(1, 3)));
  MUST(mkdir("closed", 0700));
  write_at("closed/file", 0, "secret");
  MUST(setxattr("closed", "user.folder", "", 0, 0) | setxattr("closed/file", "user.bytes", "\0\xff", 2, 0));
  MUST(chown("closed", 7, 7) | chmod("closed", 0));
  write_at("sparse", 5000, "start");
  write_at("sparse", 3 << 20, "middle");
  MUST(truncate("sparse", (5 << 20) + 1));
  for (int i = 0; i < 300; i++) MUST(mkdir("a-folder-of-a-deep-tree", 0755) | chdir("a-folder-of-a-deep-tree"));
  write_at("bottom", 0, "deep");
  MUST(link("bottom", "bottom-too"));
}

static void describe_xattrs(int file) {
  static char names[1024], value[1024];
  for (ssize_t at = 0, end = flistxattr(file, names, sizeof names); at < end; at += strlen(names + at) + 1) {
    printf(" %s=", names + at);
    for (ssize_t i = 0, length = fgetxattr(file, names + at, value, sizeof value); i < length; i++)
      printf("%02hhx", value[i]);
  }
}

static void describe_content(int file, off_t size) {
  static char bytes[BIG];
  unsigned hash = 0;
  ssize_t length = pread(file, bytes, BIG, size > BIG ? size - BIG : 0);
  for (ssize_t i = 0; i < length; i++) hash = hash * 31 + bytes[i];
  printf(" size=%lld hash=%x", (long long)size, hash);
}

static void describe(const char *name, int depth) {
  struct stat status;
  MUST(lstat(name, &status));
  printf("%d ", depth);
  for (const char *at = depth > 0 ? name : ""; *at; at++) printf(*at > ' ' ? "%c" : "\\%02hhx", *at);
  printf(" mode=%o owner=%d:%d", status.st_mode, status.st_uid, status.st_gid);
  printf(" mtime=%lld.%09d", (long long)status.st_mtim.tv_sec, (int)status.st_mtim.tv_nsec);
  if (!S_ISDIR(status.st_mode)) printf(" links=%d device=%x", (int)status.st_nlink, (unsigned)status.st_rdev);
  char target[100] = "";
  if (readlink(name, target, sizeof target - 1) > 0) printf(" target=%s", target);
  if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) {
    int file;
    MUST(file = open(name, O_RDONLY));
    describe_xattrs(file);
    if (S_ISREG(status.st_mode)) describe_content(file, status.st_size);
    close(file);
  }
  puts("");
  if (!S_ISDIR(status.st_mode)) return;
  struct dirent **entries;
  int here = open(".", O_RDONLY), count;
  MUST(chdir(name));
  MUST(count = scandir(".", &entries, NULL, alphasort));
  for (int i = 0; i < count; i++)
    if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
      describe(entries[i]->d_name, depth + 1);
  MUST(fchdir(here));
  close(here);
}

// A container's command: says how it was started, and stays.
static void serve(void) {
  char folder[100];
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  printf("started uid=%d cwd=%s blocked=%d\n", getuid(), getcwd(folder, sizeof folder), !sigisemptyset(&blocked));
  fflush(stdout);
  for (;;) pause();
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "serve") == 0) serve();
  if (argc == 3 && strcmp(argv[1], "change") == 0) {
    MUST(chdir(argv[2]));
    change_image();
    make_new();
  } else if (argc == 5 && strcmp(argv[1], "write") == 0) {
    write_at(argv[2], atoll(argv[3]), argv[4]);
  } else if (argc == 4 && strcmp(argv[1], "move") == 0) {
    MUST(rename(argv[2], argv[3]));
  } else if (argc > 2 && strcmp(argv[1], "describe") == 0) {
    for (int i = 2; i < argc; i++) describe(argv[i], 0);
  } else {
    return 2;
  }
  return 0;
}

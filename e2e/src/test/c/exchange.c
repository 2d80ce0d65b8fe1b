// Exchanges timestamps with other guests over TCP. Nothing in it sleeps, so it works at any rate. Times are in nanoseconds.
//
//   exchange ring              says "listening", reads "ADDRESS TOKENS", and passes tokens on to that address until the next
//                              line. Then it tells as JSON of each reading that went back or leapt, and of each such message
//   exchange answer            answers each request with its date, after some computing
//   exchange ask ADDRESS COUNT asks a few times in a row each minute, and prints the dates of the first and the last answer
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

enum { PORT = 7000, MOST_EVENTS = 2000, REQUESTS_IN_A_ROW = 4, CYCLES_OF_WORK = 30000000 };
static const long long SECOND = 1000000000, TOLERANCE = 5000000, LEAP = 400 * 86400 * 1000000000LL;

static long long now(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return time.tv_sec * SECOND + time.tv_nsec;
}

static int checked(int result, const char *what) {
  if (result >= 0) return result;
  perror(what);
  exit(1);
}

static int prompt(int line) {
  checked(setsockopt(line, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)), "setsockopt");
  return line;
}

static int listening(void) {
  struct sockaddr_in any = {.sin_family = AF_INET, .sin_port = htons(PORT)};
  int door = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
  checked(bind(door, (struct sockaddr *)&any, sizeof any), "bind");
  checked(listen(door, 1), "listen");
  puts("listening");
  return door;
}

static int connected(const char *address) {
  struct sockaddr_in peer = {.sin_family = AF_INET, .sin_port = htons(PORT), .sin_addr = {inet_addr(address)}};
  int line = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
  checked(connect(line, (struct sockaddr *)&peer, sizeof peer), "connect");
  return prompt(line);
}

static void put(int line, long long date) { send(line, &date, sizeof date, MSG_NOSIGNAL); }

// 0 once the other side has gone.
static long long get(int line) {
  long long date;
  return recv(line, &date, sizeof date, MSG_WAITALL) == sizeof date ? date : 0;
}

static struct {
  const char *kind;
  long long before, after;
} events[MOST_EVENTS];
static int count;

static void compare(const char *kind, long long before, long long after, long long tolerance) {
  if (!before || (after >= before - tolerance && after < before + LEAP)) return;
  if (count < MOST_EVENTS) events[count] = (typeof(*events)){kind, before, after};
  count++;
}

static long long date(void) {
  static long long last[2];
  for (int clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
    long long reading = now(clock);
    compare(clock == CLOCK_REALTIME ? "date" : "monotonic", last[clock], reading, 0);
    last[clock] = reading;
  }
  return last[CLOCK_REALTIME];
}

// A token is answered as well as passed on, so each pair of neighbours is compared both ways.
static int ring(void) {
  char order[64], address[32];
  int door = listening(), tokens;
  if (!fgets(order, sizeof order, stdin) || sscanf(order, "%31s %d", address, &tokens) != 2) return 2;
  int next = connected(address);
  puts("connected");
  struct pollfd lines[] = {{prompt(checked(accept(door, NULL, NULL), "accept")), POLLIN, 0}, {next, POLLIN, 0}, {0, POLLIN, 0}};
  while (tokens-- > 0) put(next, date());
  long long messages = 0;
  while (checked(poll(lines, 3, -1), "poll") && !lines[2].revents) {
    for (int i = 0; i < 2; i++) {
      if (!lines[i].revents) continue;
      long long sent = get(lines[i].fd);
      if (!sent) {
        lines[i].fd = -1;
        continue;
      }
      messages++;
      compare("message", sent, date(), TOLERANCE);
      if (i == 0) put(lines[0].fd, date()), put(next, date());
    }
  }
  printf("{\"messages\":%lld,\"lost\":%d,\"events\":[", messages, count > MOST_EVENTS);
  for (int i = 0; i < count && i < MOST_EVENTS; i++)
    printf("%s{\"kind\":\"%s\",\"before\":%lld,\"after\":%lld}", i ? "," : "", events[i].kind, events[i].before, events[i].after);
  return puts("]}") < 0;
}

static int answer(void) {
  int line = prompt(checked(accept(listening(), NULL, NULL), "accept"));
  while (get(line)) {
    for (unsigned long long end = __builtin_ia32_rdtsc() + CYCLES_OF_WORK; __builtin_ia32_rdtsc() < end;) continue;
    put(line, now(CLOCK_REALTIME));
  }
  return 0;
}

static int ask(const char *address, int minutes) {
  int line = connected(address), timer = checked(timerfd_create(CLOCK_MONOTONIC, 0), "timerfd");
  checked(timerfd_settime(timer, 0, &(struct itimerspec){{60, 0}, {60, 0}}, NULL), "timerfd");
  puts("connected");
  for (long long expirations; minutes-- > 0 && read(timer, &expirations, sizeof expirations) > 0;) {
    long long answers[REQUESTS_IN_A_ROW];
    for (int i = 0; i < REQUESTS_IN_A_ROW; i++) put(line, 1), answers[i] = get(line);
    printf("%lld %lld\n", answers[0] / SECOND, answers[REQUESTS_IN_A_ROW - 1] / SECOND);
  }
  return 0;
}

int main(int argc, char **argv) {
  setlinebuf(stdout);
  if (argc == 2 && strcmp(argv[1], "ring") == 0) return ring();
  if (argc == 2 && strcmp(argv[1], "answer") == 0) return answer();
  if (argc == 4 && strcmp(argv[1], "ask") == 0) return ask(argv[2], atoi(argv[3]));
  fputs("usage: exchange ring | answer | ask ADDRESS COUNT\n", stderr);
  return 2;
}

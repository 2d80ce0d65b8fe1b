// containerd reports a command's end only once its output is closed, which what it leaves behind may never do. So the guest
// writes to a pipe of the keeper's, and what comes after the command's own output is thrown away.
//
// Kubernetes reports success for a connection that breaks with output on its way. So a tethered caller gets frames: a length
// and that many bytes, and at last -1 less the exit code, each number in four bytes. Frames.java and _frames.py are the other side.
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "command.h"

// The stream is 0 for stdout and 1 for stderr. Returns the guest's end.
int output_open(struct output *output, int stream, const struct tether *tether) {
  int ends[2];
  output->shared = tether->kind == TETHER_OF_SESSION;
  output->to = output->shared ? tether->outputs[stream] : fcntl(STDOUT_FILENO + stream, F_DUPFD_CLOEXEC, 0);
  if (output->to < 0 || fcntl(output->to, F_SETFL, O_NONBLOCK) != 0 || pipe2(ends, O_CLOEXEC) != 0)
    fail("cannot open a pipe: %m");
  output->from = ends[0];
  output->framed = tether->kind != NO_TETHER;
  output->allowance = LLONG_MAX;
  return ends[1];
}

bool output_is_backed_up(const struct output *output) { return output->start < output->end; }

struct pollfd output_interest(const struct output *output) {
  return output_is_backed_up(output) ? (struct pollfd){output->to, POLLOUT, 0} : (struct pollfd){output->from, POLLIN, 0};
}

static void queue(struct output *output, int header, size_t length) {
  uint32_t number = htonl(header);
  memcpy(output->buffer, &number, FRAME_HEADER);
  output->start = output->framed ? 0 : FRAME_HEADER;
  output->end = FRAME_HEADER + length;
}

static void take(struct output *output) {
  size_t most = output->complete || output->allowance > FRAME_MAX ? FRAME_MAX : output->allowance;
  ssize_t count = read(output->from, output->buffer + FRAME_HEADER, most);
  if (count > 0 && !output->complete) {
    output->allowance -= count;
    queue(output, count, count);
  } else if (count == 0 || (count < 0 && errno != EINTR)) {
    close(output->from);
    output->from = -1;
    output->allowance = 0;
  }
}

// Call it when its interest is met.
void output_move(struct output *output) {
  if (!output_is_backed_up(output)) take(output);
  if (!output_is_backed_up(output)) return;
  ssize_t count = write(output->to, output->buffer + output->start, output->end - output->start);
  if (count >= 0)
    output->start += count;
  else if (errno != EAGAIN && errno != EINTR)
    output_close(output);
}

// Once the command has ended, all that it wrote has been read or waits in the pipe.
void output_allow(struct output *output, long long beyond_waiting) {
  int waiting;
  if (output->from >= 0 && ioctl(output->from, FIONREAD, &waiting) == 0 && waiting + beyond_waiting < output->allowance)
    output->allowance = waiting + beyond_waiting;
}

// Ends the output if all of it has been passed on. A tethered caller's stays open until it has read the last frame and let go.
void output_settle(struct output *output, int exit_code) {
  if (output->shared && output->complete && !output_is_backed_up(output)) output_close(output);
  if (output->complete || output->allowance > 0 || output_is_backed_up(output)) return;
  output->complete = true;
  if (output->framed)
    queue(output, -1 - exit_code, 0);
  else
    output_close(output);
}

void output_close(struct output *output) {
  if (output->to >= 0) close(output->to);
  output->to = -1;
  output->complete = true;
  output->start = output->end;
}

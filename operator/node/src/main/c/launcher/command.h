// A command in a guest has three processes on the node:
//
//   runsc exec    starts it, and exits with its code
//   the keeper    passes on its output, ends it if its caller goes, and stays while anything in the guest holds its pipes
//   a stand-in    is what the shim watches and kills. It exits with the command
#pragma once
#include <poll.h>

#include "launcher.h"

enum { TOKEN_LENGTH = 32, FRAME_HEADER = 4, FRAME_MAX = 64 * 1024, REQUEST_MAX = 32000 };

// What the first word of a command asks for. Tether.java and _tether.py are the other side.
struct tether {
  enum {
    NO_TETHER,
    TETHER_ON_STDIN,    // sandglass:tethered PROGRAM...
    TETHER_APART,       // sandglass:tethered:TOKEN PROGRAM...
    TETHER_ITSELF,      // sandglass:tether:TOKEN
    TETHER_OF_SESSION,  // sandglass:session
  } kind;
  char token[TOKEN_LENGTH + 1];
  int outputs[2];  // a session's stdout and stderr
};

// A command in a session.
struct request {
  size_t length;
  char words[REQUEST_MAX];  // each ends in NUL
};

// A command's stdout or stderr, on its way to the shim.
struct output {
  int from;  // -1 after its end
  int to;    // -1 once it is closed
  bool framed;
  bool shared;          // with a session, which keeps it open
  bool complete;        // all that is left to read belongs to other processes
  long long allowance;  // how many more bytes may be the command's
  size_t start, end;
  unsigned char buffer[FRAME_HEADER + FRAME_MAX];
};

// command.c
void await_turn(const struct call *call, const struct plan *plan);

// command_session.c
pid_t session_open(const struct call *call, const struct plan *plan, const char *process_file, const char *pid_file);

// command_request.c
bool request_read(struct request *request, int input);
void request_describe(const struct request *request, const char *process, int output);

// command_standby.c
_Noreturn void stand_by(const struct call *call, const struct plan *plan, const struct tether *tether, const char *process,
                        char *process_file, int line, int session, bool is_early);

// command_keeper.c
pid_t number_in(const char *path);
void hang_up(int *descriptor);
pid_t keeper_spawn_runsc(const struct call *call, const struct plan *plan, const struct tether *tether);
_Noreturn void keep_command(int line, int stand_in);

// command_tether.c
void tether_take(struct tether *tether, const char *process_file);
int tether_connect(const struct call *call, const struct tether *tether);
pid_t tether_offer(const struct call *call, const struct tether *tether);
bool has_ended(int input);

// command_output.c
int output_open(struct output *output, int stream, const struct tether *tether);
struct pollfd output_interest(const struct output *output);
bool output_is_backed_up(const struct output *output);
void output_move(struct output *output);
void output_allow(struct output *output, long long beyond_waiting);
void output_settle(struct output *output, int exit_code);
void output_close(struct output *output);

// command_end.c
void end_command(const struct call *call, const struct plan *plan, pid_t command);

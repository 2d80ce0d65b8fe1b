// A finding must not pass for a refusal, whose exit code is 1. The leak check needs ptrace, which a container may forbid.
const char *__asan_default_options(void) { return "exitcode=99:detect_leaks=0"; }

const char *__ubsan_default_options(void) { return "exitcode=99"; }

/* The first process of a pod on the local cluster: it holds the pod's namespaces until it is told to stop. */
#include <signal.h>
#include <stddef.h>
#include <unistd.h>

static void stop(int signal_number) {
    (void)signal_number;
    _exit(0);
}

int main(void) {
    /* With SIGCHLD ignored, the kernel reaps the orphans of a pod that shares its PID namespace. */
    signal(SIGCHLD, SIG_IGN);

    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    for (;;) {
        pause();
    }
}

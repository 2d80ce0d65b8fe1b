// The agent's helper inside a guest.
#pragma once

#include <stdbool.h>

// The self-test's first process: sleeps in a loop and counts its rounds.
int tick(void);

// Prints the guest's clocks and the count of rounds, as JSON.
int look(void);

// Writes an archive of what differs from the image in the working folder's tree, and asks the agent about the image.
int pack(bool own_tmp);

// Applies an archive to the working folder's tree, and opens the gate if the agent then says so.
int unpack(bool own_tmp);

// Whether a restored container's command is still waiting for its files.
bool is_gate_shut(void);

// A restored container's first process: becomes `command` in `folder` once the gate is open.
int wait_at_gate(const char *folder, char **command);

// During a halt: continues the processes that the guest had not stopped itself. If it had stopped none, does nothing and fails.
int continue_picked(void);

// Prints the size in KiB and the number of the largest process, and kills it if a byte arrives.
int offer_largest(void);

// Writes a container's limits into its cgroup files.
int show_limits(const char *memory, const char *quota, const char *period);

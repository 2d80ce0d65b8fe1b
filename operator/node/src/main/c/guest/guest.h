// The agent's helper inside a guest.
#pragma once

// The self-test's first process: sleeps in a loop and counts its rounds.
int tick(void);

// Prints the guest's clocks and the count of rounds, as JSON.
int look(void);

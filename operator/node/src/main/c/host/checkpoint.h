#pragma once

// Makes every further write fail to the files in `folder` that the process has open. Returns 1 if it has none yet, and 3
// on a kernel that cannot do this.
int spoil(int pid, const char *folder);

// Prints about how many bytes a checkpoint of this sentry has to go through.
int weigh(int sentry);

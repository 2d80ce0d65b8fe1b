#pragma once

// Makes every further write fail to the files in `folder` that the process has open.
int spoil(int pid, const char *folder);

// Prints about how many bytes a checkpoint of this sentry has to go through.
int weigh(int sentry);

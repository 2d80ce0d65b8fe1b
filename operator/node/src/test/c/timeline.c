// Runs the hook's arithmetic on a made-up host. Each line of input is one update:
//   REAL_NANOS_SINCE_THE_LAST HERTZ_AS_MEASURED FROZEN RATE ADDED_TO_DATE ADDED_TO_MONOTONIC SETS SET_TO ANCHOR
// It prints both clocks as the vDSO shows them just before and just after, and then the timeline's date.
#include <stdio.h>
#include <string.h>

#include "../../main/c/hook/timeline.h"

enum { CYCLES_PER_NANO = 3 };

int main(void) {
  struct moment now = {1, {1800000000 * SECOND, 1000 * SECOND}};
  struct timeline line = {.host = {now.host[0], now.host[1]}, .guest = {now.host[0], now.host[1]}, .rate = UNIT_RATE};
  struct vdso_line vdso[2] = {{0}, {0}};
  struct request request = {0};
  line.applied.rate = UNIT_RATE;
  long passed, hertz, frozen;
  while (scanf("%ld %ld %ld %ld %ld %ld %ld %ld %ld", &passed, &hertz, &frozen, &request.rate, &request.added[REALTIME],
               &request.added[MONOTONIC], &request.sets, &request.set_to, &request.anchor) == 9) {
    now = (struct moment){now.tsc + passed * CYCLES_PER_NANO, {now.host[0] + passed, now.host[1] + passed}};
    int64_t shown[2] = {vdso_at(&vdso[0], now.tsc), vdso_at(&vdso[1], now.tsc)};
    printf("%ld %ld", shown[0], shown[1]);
    bool changed = frozen != line.frozen || memcmp(&request, &line.applied, sizeof request) != 0 ||
                   (line.rate && timeline_has_ended(&line, &now));
    if (changed) timeline_change(&line, &request, frozen, &now, shown);
    for (int clock = REALTIME; clock <= MONOTONIC; clock++) {
      vdso[clock] = vdso_follow(&line, clock, &now, shown[clock], changed, hertz);
      printf(" %ld", vdso_at(&vdso[clock], now.tsc));
    }
    printf(" %ld\n", timeline_at(&line, REALTIME, &now));
  }
  return 0;
}

// The arithmetic of a guest's clocks. Each is a line over the host's time, which the vDSO follows by the TSC.
// Timeline.java has the same arithmetic, and a property test holds the two together.
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { REALTIME, MONOTONIC };
enum { LATEST_UPDATE_SECONDS = 8 };  // an update that is no later than this finds the clocks short of their end
#define SECOND 1000000000L
#define UNIT_RATE 1000000L
#define END_OF_TIME (9214646400L * SECOND)  // the year 2262
#define STANDING_FREQUENCY (1UL << 63)      // at which the vDSO's multiplier is 0

// What the agent asks for. All are totals, so a request that is applied twice changes nothing twice.
struct request {
  int64_t rate;      // in millionths
  int64_t added[2];  // by clock id, what advances have added. Only the date's can go down
  int64_t sets;      // each new count sets the date to `set_to` plus what is added to it
  int64_t set_to;
  int64_t set_is_offset;  // from the host's date
  int64_t anchor;         // for a shared clock, the host's date at which it was at `set_to`; else 0
};

struct timeline {
  int64_t host[2], guest[2];  // by clock id: the guest reads guest[] when the host reads host[]
  int64_t rate;               // in force: 0 during a freeze, and at the end of time
  int64_t frozen, frozen_since, frozen_total;
  int64_t shift;  // how far sets have moved the date against the monotonic clock
  struct request applied;
};

struct moment {
  int64_t tsc, host[2];
};

struct vdso_line {  // it begins as gVisor's time.Parameters
  int64_t tsc, ns;
  uint64_t frequency, multiplier;
};

// a * b / c, or the largest value if that overflows.
static inline int64_t scale(int64_t a, uint64_t b, uint64_t c) {
  unsigned __int128 product = (unsigned __int128)(a < 0 ? -(uint64_t)a : (uint64_t)a) * b;
  uint64_t low = product, high = product >> 64;
  if (high >= c / 2) return a < 0 ? -INT64_MAX : INT64_MAX;
  __asm__("divq %2" : "+a"(low), "+d"(high) : "r"(c) : "cc");
  return a < 0 ? -(int64_t)low : (int64_t)low;
}

// The vDSO would show a time before 1970 as one in 2465.
static inline int64_t bounded_sum(int64_t time, int64_t change) {
  return change > END_OF_TIME - time ? END_OF_TIME : change < -time ? 0 : time + change;
}

// Only at the rate 1 does the date follow the host's when that is set. Any other rate would multiply the jump.
static inline int64_t timeline_at(const struct timeline *line, int clock, const struct moment *now) {
  int driver = line->rate == UNIT_RATE ? clock : MONOTONIC;
  return bounded_sum(line->guest[clock], scale(now->host[driver] - line->host[driver], line->rate, UNIT_RATE));
}

// As the vDSO computes it, so that both ways of reading a clock agree to the nanosecond.
static inline int64_t vdso_at(const struct vdso_line *line, int64_t tsc) {
  uint64_t cycles = tsc < line->tsc ? 0 : tsc - line->tsc;
  return line->ns + (int64_t)(((unsigned __int128)cycles * line->multiplier) >> 32);
}

static inline bool timeline_has_ended(const struct timeline *line, const struct moment *now) {
  return timeline_at(line, REALTIME, now) == END_OF_TIME || timeline_at(line, MONOTONIC, now) == END_OF_TIME;
}

static inline int64_t beginning_at(const struct request *request, const struct moment *now) {
  int64_t host = now->host[REALTIME];
  return request->anchor ? bounded_sum(request->set_to, scale(host - request->anchor, request->rate, UNIT_RATE))
                         : bounded_sum(request->set_is_offset ? host : 0, request->set_to);
}

// `shown` is the latest that the guest may have read on each clock. The date's is cleared if the date may go back.
static inline void timeline_take(struct timeline *line, const struct request *request, const struct moment *now, int64_t shown[2]) {
  int64_t gap = line->guest[REALTIME] - line->guest[MONOTONIC];
  for (int clock = REALTIME; clock <= MONOTONIC; clock++)
    line->guest[clock] = bounded_sum(line->guest[clock], request->added[clock] - line->applied.added[clock]);
  if (request->added[REALTIME] < line->applied.added[REALTIME] && !request->anchor) shown[REALTIME] = 0;
  bool sets = request->sets != line->applied.sets;
  if (sets || request->anchor) line->guest[REALTIME] = bounded_sum(beginning_at(request, now), request->added[REALTIME]);
  if (sets) {
    line->frozen_total = 0;
    if (line->frozen_since) line->frozen_since = now->host[MONOTONIC];
    shown[REALTIME] = 0;
  }
  line->shift += line->guest[REALTIME] - line->guest[MONOTONIC] - gap;
  line->applied = *request;
}

// A change begins where the guest is at the moment when it is applied, so that none can take a clock back. A shared
// date is where its request says instead, and vdso_follow keeps it from going back.
static inline void timeline_change(
    struct timeline *line, const struct request *request, bool frozen, const struct moment *now, int64_t shown[2]) {
  int64_t date = timeline_at(line, REALTIME, now);
  line->guest[MONOTONIC] = timeline_at(line, MONOTONIC, now);
  line->guest[REALTIME] = date;
  for (int clock = REALTIME; clock <= MONOTONIC; clock++) line->host[clock] = now->host[clock];
  timeline_take(line, request, now, shown);

  if (frozen != line->frozen) {
    if (line->frozen_since) line->frozen_total += now->host[MONOTONIC] - line->frozen_since;
    line->frozen_since = frozen ? now->host[MONOTONIC] : 0;
    line->frozen = frozen;
  }
  int64_t rate = frozen || timeline_has_ended(line, now) ? 0 : request->rate;
  for (int clock = request->anchor ? MONOTONIC : REALTIME; clock <= MONOTONIC && rate != line->rate; clock++)
    if (line->guest[clock] < shown[clock]) line->guest[clock] = bounded_sum(shown[clock], 0);
  line->rate = rate;
}

// The line for the next second. It begins at what is shown, and leans so as to meet the timeline by then. It jumps
// forward after a change, or if it is far behind. It jumps back only with the host's date. A shared date that is ahead
// stands until the others have caught up.
static inline struct vdso_line vdso_follow(
    const struct timeline *line, int clock, const struct moment *now, int64_t shown, bool changed, uint64_t hertz) {
  int64_t target = timeline_at(line, clock, now), slope = line->rate * (SECOND / UNIT_RATE);
  bool is_shared = clock == REALTIME && line->applied.anchor;
  bool host_went_back = clock == REALTIME && !is_shared && line->rate == UNIT_RATE && shown - target > SECOND / 4;
  int64_t at = host_went_back || target - shown > (changed ? 0 : slope / 4) ? target : shown;
  int64_t most_lost = is_shared ? slope : slope / 2;
  slope += target - at < -most_lost ? -most_lost : target - at;
  if (slope > (END_OF_TIME - at) / LATEST_UPDATE_SECONDS) slope = (END_OF_TIME - at) / LATEST_UPDATE_SECONDS;
  uint64_t frequency = slope > 0 ? (uint64_t)scale(hertz, SECOND, slope) : STANDING_FREQUENCY;
  return (struct vdso_line){now->tsc, at, frequency, ((uint64_t)SECOND << 32) / frequency};
}

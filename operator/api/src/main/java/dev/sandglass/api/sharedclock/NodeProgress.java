package dev.sandglass.api.sharedclock;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One node's answer for all its followers of a clock. Nulls are written, so that a merge patch replaces the last answer.
 *
 * @param order the number of the {@link ClockOrder} that it has carried out
 * @param round the latest {@link Round} of that order in which it has voted; 0 for none
 * @param advanced how much its followers have skipped, in nanoseconds
 * @param quiet its vote: whether its followers are ready for the next step, and wait for it
 * @param heldAt when it held its followers for an edit, by its own clock
 * @param followers 0 once the last has gone. The controller then removes the entry
 * @param lagging how many of them it could not bring onto the line
 * @param pods the names of the first few, those that lag before the others
 * @param problem why the first of them lags
 */
@JsonInclude(JsonInclude.Include.ALWAYS)
@JsonIgnoreProperties(ignoreUnknown = true)
public record NodeProgress(
        long order,
        long round,
        long advanced,
        boolean quiet,
        @Size(max = 64) @Nullable String heldAt,
        int followers,
        int lagging,
        @Size(max = NodeProgress.MOST_NAMES) List<String> pods,
        @Size(max = 2048) @Nullable String problem) {
    public static final int MOST_NAMES = 10;

    public NodeProgress {
        pods = pods == null ? List.of() : List.copyOf(pods);
    }

    public boolean hasVoted(ClockOrder latest, long inRound) {
        return order == latest.number() && round == inRound;
    }
}

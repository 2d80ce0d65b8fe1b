package dev.sandglass.api.sharedclock;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The line that all followers are to be on. It is absolute, so a node that has missed any number of orders needs only the
 * latest. Lengths are in nanoseconds.
 *
 * @param number one more than that of the last order
 * @param issuedAt by the controller's clock
 * @param holds whether an edit is coming, so that followers must wait for the next order before they read their clocks
 * @param awaitedFrom the latest hold that some node did not answer. Until it has answered a later order, no hold waits for it
 * @param beginning the spec's offset or start, as lists show it
 * @param reset the latest that the spec has had
 * @param sets how often the date has been set or lowered. Within one count, it never goes back
 * @param base the date at the real instant {@code at}, without any advance
 * @param advanced how much had been skipped when the order was issued
 * @param advance how much is to be skipped in all. The nodes take the steps in between by themselves, see {@link Round}
 * @param step 0 for none
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record ClockOrder(
        long number,
        String issuedAt,
        boolean holds,
        long awaitedFrom,
        String beginning,
        @Nullable String reset,
        long sets,
        String at,
        String base,
        long rateMillionths,
        long advanced,
        long advance,
        long step,
        long stepTimeout) {
    /** After this a held follower goes on by itself, whatever has become of its agent and the controller. */
    public static final Duration LONGEST_HOLD = Duration.ofSeconds(5);

    /** Without any advance. */
    public Timeline baseLine() {
        return new Timeline(Instant.parse(at), Instant.parse(base), new Rate(rateMillionths));
    }

    public boolean takesSteps() {
        return !holds && advanced < advance;
    }
}

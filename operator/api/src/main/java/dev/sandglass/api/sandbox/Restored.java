package dev.sandglass.api.sandbox;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.sandglass.api.clock.Durations;
import java.time.Duration;

/** What a restore has done to the guest's date: the shape of {@code .status.restored}. */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Restored(
        @JsonPropertyDescription("The SandboxSnapshot, which may have been deleted since.")
        String snapshot,

        @JsonPropertyDescription("The guest's date when the snapshot was captured.")
        String guestTimeAtCapture,

        @JsonPropertyDescription("The guest's date at the restore minus that at the capture, in whole seconds.")
        long jumpSeconds) {

    /** Follows the word "restored". */
    public String describe() {
        String size = Durations.format(Duration.ofSeconds(jumpSeconds).abs());
        String jump = jumpSeconds == 0
                ? "went on from there"
                : "jumped " + (jumpSeconds > 0 ? "forward" : "back") + " by " + size;
        return "from the snapshot %s, captured at the guest's %s; its date %s"
                .formatted(snapshot, guestTimeAtCapture.replaceFirst("\\.\\d+", ""), jump);
    }
}

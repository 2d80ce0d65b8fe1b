package dev.sandglass.cli.output;

import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.client.internal.Resource;
import java.time.Instant;
import java.util.Locale;

/** The one line that tells what a verb has achieved. */
public final class Summaries {
    private Summaries() {}

    public static String of(Resource resource, Instant now) {
        String state = switch (resource.kind()) {
            case SNAPSHOT -> ofSnapshot(resource);
            case CLOCK -> "is at " + resource.guestTime(now).map(Formats::time).orElse("no date yet") + rate(resource);
            case POOL ->
                "is ready: %d of %s members are warm"
                        .formatted(resource.json().at("/status/warm").asInt(), resource.text("/spec/size"));
            case SANDBOX -> ofSandbox(resource, now);
        };
        return resource + " " + state + "\n";
    }

    private static String ofSnapshot(Resource snapshot) {
        return "is ready: %s, captured at the guest's %s"
                .formatted(
                        Formats.size(snapshot.json().at("/status/sizeBytes").asLong()),
                        Formats.time(Instant.parse(snapshot.text("/status/guestTime"))));
    }

    private static String rate(Resource sandbox) {
        return sandbox.timeline()
                .map(Timeline::rate)
                .filter(rate -> !rate.equals(Rate.REAL_TIME))
                .map(rate -> ", at the rate " + rate.text())
                .orElse("");
    }

    private static String ofSandbox(Resource sandbox, Instant now) {
        String time = sandbox.guestTime(now).map(Formats::time).orElse("");
        boolean frozen = !sandbox.text("/status/clock/frozenAt").isEmpty();
        return switch (sandbox.phase()) {
            case RUNNING -> "is running; its time is " + time + rate(sandbox);
            case PAUSED -> "is paused; its time " + (frozen ? "stands at " : "runs on from ") + time;
            case STOPPED ->
                sandbox.resumesSave()
                        ? "is stopped, and saved as snapshot/" + sandbox.text("/status/savedSnapshot")
                        : "is stopped, with nothing saved";
            case COMPLETED -> "has completed; see sandglass logs " + sandbox.name();
            case PENDING, EXPIRED, FAILED -> "is " + sandbox.phase().name().toLowerCase(Locale.ROOT);
        };
    }
}

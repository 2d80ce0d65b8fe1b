package dev.sandglass.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.api.clock.AppliedClock;
import dev.sandglass.api.clock.Durations;
import dev.sandglass.api.clock.Rate;
import dev.sandglass.api.clock.Timeline;
import dev.sandglass.api.sandbox.Restored;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.client.internal.ClockProgress;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows resources as they are at one moment: a table for each kind, or all about one. */
public record ResourceFormatter(Instant now) {
    /** An empty value is a dash in a table, and left out of a description. */
    private record Field(String label, boolean inTable, Function<Resource, String> value) {}

    public String tables(List<Resource> resources, boolean withNamespace) {
        return Stream.of(Kind.values())
                .map(kind -> resources.stream()
                        .filter(resource -> resource.kind() == kind)
                        .toList())
                .filter(group -> !group.isEmpty())
                .map(group -> table(group, withNamespace))
                .collect(Collectors.joining("\n"));
    }

    public String description(Resource resource) {
        return description(resource, fields(resource.kind(), false));
    }

    /** Only what concerns a sandbox's clock. */
    public String clockDescription(Resource sandbox) {
        if (sandbox.kind() == Kind.CLOCK) {
            return description(sandbox);
        }
        return description(
                sandbox,
                List.of(
                        detail("Status", ResourceFormatter::status),
                        detail("Message", any -> sandbox.holds("Ready") ? "" : sandbox.message()),
                        detail("Guest time", this::guestTime),
                        detail("Clock", ResourceFormatter::clock),
                        detail("Rate", ResourceFormatter::rate),
                        detail("Left to skip", ResourceFormatter::leftToStep),
                        detail("Frozen for", ResourceFormatter::lag),
                        detail("Waiting edit", ResourceFormatter::waitingEditInFull)));
    }

    private static String description(Resource resource, List<Field> fields) {
        List<List<String>> rows = new ArrayList<>();
        for (Field field : fields) {
            String value = field.value().apply(resource);
            if (!value.isEmpty()) {
                rows.add(List.of(field.label() + ":", value));
            }
        }
        return Formats.table(rows);
    }

    private String table(List<Resource> group, boolean withNamespace) {
        List<Field> columns = Stream.concat(
                        fields(group.get(0).kind(), withNamespace).stream().filter(Field::inTable), rareColumns(group))
                .toList();
        List<List<String>> rows = new ArrayList<>();
        rows.add(columns.stream()
                .map(column -> column.label().toUpperCase(Locale.ROOT))
                .toList());
        for (Resource resource : group) {
            rows.add(columns.stream()
                    .map(column -> column.value().apply(resource))
                    .map(value -> value.isEmpty() ? "-" : value)
                    .toList());
        }
        return Formats.table(rows);
    }

    /** These come last, and only if a row has something in them. */
    private static Stream<Field> rareColumns(List<Resource> group) {
        return Stream.of(column("Lag", ResourceFormatter::lag), column("Waiting edit", ResourceFormatter::waitingEdit))
                .filter(column -> group.stream()
                        .anyMatch(resource -> resource.kind() == Kind.SANDBOX
                                && !column.value().apply(resource).isEmpty()));
    }

    private List<Field> fields(Kind kind, boolean namespaceInTable) {
        List<Field> fields = new ArrayList<>();
        fields.add(new Field("Namespace", namespaceInTable, at("/metadata/namespace")));
        fields.add(column(kind.apiName().replaceFirst("^Sandbox(?=.)", ""), Resource::name));
        fields.add(column("Status", ResourceFormatter::status));
        fields.add(detail("Message", Resource::message));
        fields.addAll(
                switch (kind) {
                    case SANDBOX -> sandboxFields();
                    case POOL -> poolFields();
                    case SNAPSHOT -> snapshotFields();
                    case CLOCK -> sharedClockFields();
                });
        fields.add(column(
                "Age",
                resource -> Formats.age(
                        Duration.between(Instant.parse(resource.text("/metadata/creationTimestamp")), now))));
        return fields;
    }

    private List<Field> sandboxFields() {
        return List.of(
                column("Guest time", this::guestTime),
                column("Clock", ResourceFormatter::clock),
                detail("While paused", at("/status/clock/pause")),
                detail("Frozen for", ResourceFormatter::lag),
                column("From", ResourceFormatter::source),
                detail(
                        "Restored",
                        sandbox -> sandbox.restored().map(Restored::describe).orElse("")),
                detail("Waiting edit", ResourceFormatter::waitingEditInFull),
                detail("Pod", at("/status/podName")),
                detail("Address", at("/status/podIP")),
                detail("Node", at("/status/nodeName")),
                detail("Starts", at("/status/starts")),
                detail("Saved as", at("/status/savedSnapshot")),
                detail("Expires", time("/status/expiresAt")),
                detail("Finished", time("/status/finishedAt")),
                detail("Exit code", at("/status/exitCode")));
    }

    private List<Field> sharedClockFields() {
        return List.of(
                column("Time", this::guestTime),
                column("From", at("/status/clockSummary")),
                detail("Rate", ResourceFormatter::rate),
                detail("Left to skip", ResourceFormatter::leftToStep),
                column(
                        "Followers",
                        clock -> count(clock, "/status/synchronized") + "/" + count(clock, "/status/followers")),
                detail("Expires", time("/status/expiresAt")));
    }

    private static List<Field> poolFields() {
        return List.of(
                column("Warm", pool -> count(pool, "/status/warm") + "/" + count(pool, "/spec/warm")),
                detail("Starting", pool -> count(pool, "/status/starting")),
                column("Leased", pool -> count(pool, "/status/leased")),
                column("Waiting", pool -> count(pool, "/status/waiting")),
                column("Size", at("/spec/size")),
                detail("Idle", at("/spec/idle")),
                column("Clock", ResourceFormatter::clock),
                column("From", ResourceFormatter::source));
    }

    private static List<Field> snapshotFields() {
        return List.of(
                column("Guest time", time("/status/guestTime")),
                column("Type", snapshot -> snapshot.json().at("/spec/type").asText(SnapshotType.FILESYSTEM.text())),
                column("Size", ResourceFormatter::size),
                column("Sandbox", at("/spec/sandbox")),
                detail("Captured", time("/status/capturedAt")),
                detail("Expires", time("/status/expiresAt")),
                detail("Storage", at("/status/storage")),
                detail("Node", at("/status/nodeName")),
                detail("Engine", at("/status/engine/version")));
    }

    /** The phase, and beside it the reason if the resource is not as its spec asks. */
    private static String status(Resource resource) {
        if (!resource.text("/metadata/deletionTimestamp").isEmpty()) {
            return "Deleting";
        }
        String phase = resource.text("/status/phase");
        if (resource.isObserved() && resource.holds("Ready")) {
            return phase.isEmpty() ? "Ready" : phase;
        }
        String reason = resource.isObserved() ? resource.reason() : "WaitingForController";
        return phase.isEmpty() || phase.equals(reason) ? reason : phase + " (" + reason + ")";
    }

    private String guestTime(Resource sandbox) {
        String frozen = sandbox.text("/status/clock/frozenAt").isEmpty() ? "" : " (frozen)";
        return sandbox.guestTime(now)
                .map(time -> Formats.time(time) + (time.equals(Timeline.END) ? " (ended)" : frozen))
                .orElse("");
    }

    /** What the node has applied, and never the spec. */
    private static String clock(Resource resource) {
        return resource.clock()
                .map(clock -> (clock.start() == null ? "" : "from ") + AppliedClock.summary(clock))
                .orElse(resource.text("/status/clockSummary"));
    }

    /** While the guest is frozen, the one at which it will go on. */
    private static String rate(Resource sandbox) {
        Rate rate = sandbox.clock().map(AppliedClock::rate).map(Rate::of).orElse(Rate.REAL_TIME);
        return sandbox.timeline().isPresent() ? rate.text() : "";
    }

    private static String leftToStep(Resource sandbox) {
        ClockProgress progress = new ClockProgress(sandbox);
        // A stalled spec may not be readable, and nothing of it is under way.
        return sandbox.isObserved() && !sandbox.holds("Stalled") && progress.hasStepsLeft()
                ? Durations.format(progress.leftToStep()) + ", in steps of " + sandbox.clockOption("step")
                : "";
    }

    private static String source(Resource resource) {
        for (Kind kind : List.of(Kind.POOL, Kind.SNAPSHOT, Kind.SANDBOX)) {
            String name = resource.text("/spec/from/" + kind.noun());
            if (!name.isEmpty()) {
                return kind.noun() + "/" + name;
            }
        }
        List<String> images = new ArrayList<>();
        resource.json()
                .at("/spec/podTemplate/spec/containers")
                .forEach(container -> images.add(container.path("image").asText()));
        return images.isEmpty() ? resource.text("/spec/image") : String.join(",", images);
    }

    /** The first release has only the condition. */
    private static String waitingEdit(Resource sandbox) {
        return sandbox.condition("UpToDate").path("reason").asText().equals("WaitingForNextStart")
                ? sandbox.json().at("/status/waitingEdit").asText("spec")
                : "";
    }

    private static String waitingEditInFull(Resource sandbox) {
        String edit = waitingEdit(sandbox);
        return edit.isEmpty()
                ? ""
                : edit + ". " + sandbox.condition("UpToDate").path("message").asText();
    }

    private static String size(Resource snapshot) {
        JsonNode bytes = snapshot.json().at("/status/sizeBytes");
        return bytes.isNumber() ? Formats.size(bytes.asLong()) : "";
    }

    private static String lag(Resource sandbox) {
        return AppliedClock.lag(sandbox.frozenSeconds()).orElse("");
    }

    private static String count(Resource pool, String pointer) {
        return pool.json().at(pointer).asText("0");
    }

    private static Function<Resource, String> at(String pointer) {
        return resource -> resource.text(pointer);
    }

    private static Function<Resource, String> time(String pointer) {
        return at(pointer).andThen(text -> text.isEmpty() ? "" : Formats.time(Instant.parse(text)));
    }

    private static Field column(String label, Function<Resource, String> value) {
        return new Field(label, true, value);
    }

    private static Field detail(String label, Function<Resource, String> value) {
        return new Field(label, false, value);
    }
}

package dev.sandglass.client;

import dev.sandglass.api.clock.ClockParser;
import dev.sandglass.api.clock.ClockSpec;
import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.sandbox.Port;
import dev.sandglass.api.spec.Network;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.draft.SandboxDraft;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** What sandbox to create. It is immutable: each method returns another request. */
public final class SandboxRequest {
    private final SandboxDraft draft;
    /** The clock's options by their keys in a spec, as they were given. */
    private final Map<String, String> clock;

    private SandboxRequest(SandboxDraft draft, Map<String, String> clock) {
        this.draft = draft;
        this.clock = clock;
    }

    /** One container of this image. Its stdin is held open, so that a shell or an interpreter stays up. */
    public static SandboxRequest fromImage(String image) {
        return new SandboxRequest(SandboxDraft.ofImage(Objects.requireNonNull(image, "image")), Map.of());
    }

    /** A restore of the SandboxSnapshot of this name. It passes on no clock, but for {@link #clockContinue}. */
    public static SandboxRequest fromSnapshot(String snapshot) {
        return new SandboxRequest(SandboxDraft.from(Kind.SNAPSHOT, snapshot), Map.of());
    }

    /**
     * A lease from the SandboxPool of this name. Each clock option that it is given replaces the pool's. The command,
     * the environment, the resources, the network, the time zone and {@link #clockContinue} are the pool's to set.
     */
    public static SandboxRequest fromPool(String pool) {
        return new SandboxRequest(SandboxDraft.from(Kind.POOL, pool), Map.of());
    }

    /**
     * A fork of the running sandbox of this name, with its files and its memory. Like a restore, it passes on no clock.
     * For many from one capture, see {@link SandboxHandle#fork(List)}.
     */
    public static SandboxRequest fromSandbox(String sandbox) {
        return new SandboxRequest(SandboxDraft.from(Kind.SANDBOX, sandbox), Map.of());
    }

    /** Without a name, each sandbox gets a new one. */
    public SandboxRequest name(String name) {
        return with(() -> draft.named(name));
    }

    /**
     * Sets the guest's distance from its node's clock.
     *
     * @throws IllegalArgumentException beyond 146 years, before 1970, or beside a start
     */
    public SandboxRequest clockOffset(Duration fromNode) {
        return withClock("offset", ClockHandle.text(fromNode));
    }

    /**
     * Sets the guest's date at each start of the sandbox.
     *
     * @throws IllegalArgumentException outside the years 1970 to 2116, or beside an offset
     */
    public SandboxRequest clockStart(Instant date) {
        return withClock("start", date.toString());
    }

    /** Sets what the guest's clocks do during a pause. With any other clock option, the default is to freeze. */
    public SandboxRequest clockPause(PauseMode mode) {
        return withClock("pause", mode.text());
    }

    /**
     * Sets how many seconds pass for the guest in a real one, from the sandbox's creation on.
     *
     * @throws IllegalArgumentException outside 0 to 86400
     */
    public SandboxRequest clockRate(double rate) {
        return withClock("rate", Double.toString(rate));
    }

    /**
     * Makes a restore, or a start after a stop, go on from the date of the capture.
     *
     * @throws IllegalArgumentException for a lease
     */
    public SandboxRequest clockContinue() {
        return withClock("onRestore", "Continue");
    }

    /**
     * Sets the guest's {@code TZ} and {@code /etc/localtime}.
     *
     * @throws IllegalArgumentException for a bare offset in place of a name such as Europe/Berlin, or for a lease
     */
    public SandboxRequest clockTimeZone(ZoneId zone) {
        return withClock("timeZone", zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId());
    }

    /**
     * Puts the guest on the SandboxClock of this name.
     *
     * @throws IllegalArgumentException beside any other clock option but the time zone
     */
    public SandboxRequest clockFollow(String sharedClock) {
        return withClock("follow", Objects.requireNonNull(sharedClock, "sharedClock"));
    }

    /** Replaces the image's entrypoint and arguments. The sandbox ends when this command does. */
    public SandboxRequest command(String... command) {
        return with(() -> draft.withCommand(List.of(command)));
    }

    /** Sets an environment variable. */
    public SandboxRequest env(String name, String value) {
        return with(() -> draft.withEnv(Objects.requireNonNull(name, "name"), value));
    }

    /** Leaves the guest only its loopback interface. */
    public SandboxRequest withoutNetwork() {
        return network(Network.NONE);
    }

    /** Sets what the guest can reach. The default is the cluster, or what its snapshot's source had. */
    public SandboxRequest network(Network network) {
        return with(() -> draft.withNetwork(network));
    }

    /**
     * Reserves a resource on the node, as in {@code resourceRequest("cpu", "500m")}.
     *
     * @throws IllegalArgumentException if that is no Kubernetes quantity
     */
    public SandboxRequest resourceRequest(String resource, String quantity) {
        return with(() -> draft.withRequest(Objects.requireNonNull(resource, "resource"), quantity));
    }

    /**
     * Limits a resource, as in {@code resourceLimit("memory", "1Gi")}.
     *
     * @throws IllegalArgumentException if that is no Kubernetes quantity
     */
    public SandboxRequest resourceLimit(String resource, String quantity) {
        return with(() -> draft.withLimit(Objects.requireNonNull(resource, "resource"), quantity));
    }

    /**
     * Adds a TCP port to the Service that has the sandbox's name. A lease's ports replace its pool's.
     *
     * @throws IllegalArgumentException outside 1 to 65535
     */
    public SandboxRequest port(int port) {
        return with(() -> draft.withPort(Port.tcp(port)));
    }

    /** As {@link #port(int)}, with a name, the guest's own port, and a protocol. */
    public SandboxRequest port(String name, int port, int targetPort, Port.Protocol protocol) {
        return with(() -> draft.withPort(new Port(port, name, targetPort, protocol)));
    }

    /**
     * Mounts a new volume of the default storage class at /NAME. It outlives a stop.
     *
     * @throws IllegalArgumentException if the size is no Kubernetes quantity, such as 1Gi
     */
    public SandboxRequest volume(String name, String size) {
        return with(() -> draft.withVolume(Objects.requireNonNull(name, "name"), size, null));
    }

    /** As {@link #volume(String, String)}, at this path. */
    public SandboxRequest volume(String name, String size, String mountPath) {
        return with(() -> draft.withVolume(Objects.requireNonNull(name, "name"), size, mountPath));
    }

    SandboxDraft toDraft() {
        return draft;
    }

    @Override
    public String toString() {
        return "SandboxRequest" + draft.spec().without("env");
    }

    private SandboxRequest with(Supplier<SandboxDraft> edit) {
        return new SandboxRequest(ClockHandle.checked(edit), clock);
    }

    private SandboxRequest withClock(String key, String value) {
        Map<String, String> options = new HashMap<>(clock);
        options.put(key, value);
        ClockSpec written = new ClockSpec(
                options.get("offset"),
                options.get("start"),
                options.get("pause"),
                options.get("rate"),
                null,
                null,
                null,
                null,
                options.get("onRestore"),
                options.get("timeZone"),
                options.get("follow"));
        return new SandboxRequest(
                ClockHandle.checked(() -> draft.withClock(new ClockParser("clock "), written)), options);
    }
}

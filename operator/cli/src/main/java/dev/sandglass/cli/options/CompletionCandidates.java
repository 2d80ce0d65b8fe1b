package dev.sandglass.cli.options;

import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.pool.Idle;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.api.spec.Network;
import dev.sandglass.client.internal.Kind;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;

/** The values of an option, in lower case, for help and completion. */
public abstract class CompletionCandidates implements Iterable<String> {
    private final List<Enum<?>> values;

    CompletionCandidates(Enum<?>... values) {
        this.values = List.of(values);
    }

    @Override
    public Iterator<String> iterator() {
        return values.stream()
                .map(value -> value.name().toLowerCase(Locale.ROOT))
                .iterator();
    }

    public static final class PauseModes extends CompletionCandidates {
        PauseModes() {
            super(PauseMode.values());
        }
    }

    public static final class Saves extends CompletionCandidates {
        Saves() {
            super(SaveOnStop.values());
        }
    }

    public static final class SnapshotTypes extends CompletionCandidates {
        SnapshotTypes() {
            super(SnapshotType.values());
        }
    }

    public static final class Networks extends CompletionCandidates {
        Networks() {
            super(Network.values());
        }
    }

    public static final class IdleModes extends CompletionCandidates {
        IdleModes() {
            super(Idle.values());
        }
    }

    public static final class Kinds extends CompletionCandidates {
        Kinds() {
            super(Kind.values());
        }
    }
}

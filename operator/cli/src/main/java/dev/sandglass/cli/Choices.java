package dev.sandglass.cli;

import dev.sandglass.api.clock.PauseMode;
import dev.sandglass.api.sandbox.SaveOnStop;
import dev.sandglass.api.snapshot.SnapshotType;
import dev.sandglass.client.internal.Kind;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;

/** The values of an option, in lower case, for help and completion. */
abstract class Choices implements Iterable<String> {
    private final List<Enum<?>> values;

    Choices(Enum<?>... values) {
        this.values = List.of(values);
    }

    @Override
    public Iterator<String> iterator() {
        return values.stream()
                .map(value -> value.name().toLowerCase(Locale.ROOT))
                .iterator();
    }

    static final class PauseModes extends Choices {
        PauseModes() {
            super(PauseMode.values());
        }
    }

    static final class Saves extends Choices {
        Saves() {
            super(SaveOnStop.values());
        }
    }

    static final class SnapshotTypes extends Choices {
        SnapshotTypes() {
            super(SnapshotType.values());
        }
    }

    static final class Kinds extends Choices {
        Kinds() {
            super(Kind.values());
        }
    }
}

package dev.sandglass.api.snapshot;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Locale;

/** What a snapshot saves. */
public enum SnapshotType {
    @JsonProperty("filesystem")
    FILESYSTEM,
    @JsonProperty("memory")
    MEMORY;

    /** The spelling in manifests. */
    public String text() {
        return name().toLowerCase(Locale.ROOT);
    }
}

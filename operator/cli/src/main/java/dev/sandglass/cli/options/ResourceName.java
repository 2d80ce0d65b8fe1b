package dev.sandglass.cli.options;

import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A resource as users name it: NAME for a sandbox, or KIND/NAME with any of kubectl's spellings of the kind. */
public record ResourceName(Kind kind, String name) {
    public static final String DESCRIPTION = "A sandbox's name, pool/NAME, snapshot/NAME or clock/NAME.";

    public static ResourceName parse(String text) {
        int slash = text.indexOf('/');
        Kind kind = slash < 0 ? Kind.SANDBOX : kind(text.substring(0, slash));
        try {
            return new ResourceName(kind, kind.checked(text.substring(slash + 1)));
        } catch (SandglassException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    public static String to(Resource resource) {
        return resource.kind().noun() + "/" + resource.name();
    }

    public static Kind kind(String word) {
        return switch (word.toLowerCase(Locale.ROOT).replace("." + Kind.GROUP, "")) {
            case "sandbox", "sandboxes", "sbx" -> Kind.SANDBOX;
            case "pool", "pools", "sandboxpool", "sandboxpools", "sbxpool" -> Kind.POOL;
            case "snapshot", "snapshots", "sandboxsnapshot", "sandboxsnapshots", "sbxsnap" -> Kind.SNAPSHOT;
            case "clock", "clocks", "sandboxclock", "sandboxclocks", "sbxclock" -> Kind.CLOCK;
            default ->
                throw new TypeConversionException(
                        "\"" + word + "\" is no kind; write sandbox, pool, snapshot or clock");
        };
    }

    /** Reads the name of a resource of one kind, with or without that kind before it. */
    abstract static class NameOf implements ITypeConverter<String> {
        private final Kind kind;

        NameOf(Kind kind) {
            this.kind = kind;
        }

        @Override
        public String convert(String text) {
            ResourceName reference = parse(text.contains("/") ? text : kind.noun() + "/" + text);
            if (reference.kind() != kind) {
                throw new TypeConversionException(text + " is no " + kind.noun() + "; name one");
            }
            return reference.name();
        }
    }

    public static final class SandboxName extends NameOf {
        SandboxName() {
            super(Kind.SANDBOX);
        }
    }

    public static final class PoolName extends NameOf {
        PoolName() {
            super(Kind.POOL);
        }
    }

    public static final class ClockName extends NameOf {
        ClockName() {
            super(Kind.CLOCK);
        }
    }

    /** Reads the name of something that has a clock to show and to steer. */
    public static final class SandboxOrClock implements ITypeConverter<ResourceName> {
        @Override
        public ResourceName convert(String text) {
            ResourceName reference = parse(text);
            if (reference.kind() != Kind.SANDBOX && reference.kind() != Kind.CLOCK) {
                throw new TypeConversionException(text + " is no sandbox; name one, or write clock/NAME");
            }
            return reference;
        }
    }

    public static final class SnapshotName extends NameOf {
        SnapshotName() {
            super(Kind.SNAPSHOT);
        }
    }
}

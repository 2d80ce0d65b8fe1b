package dev.sandglass.node.clock;

import dev.sandglass.api.clock.Timeline;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes Java's rules for a time zone in the format of /usr/share/zoneinfo, which is version 2 of RFC 8536's TZif. */
public final class ZoneFile {
    private record Type(int offsetSeconds, boolean isSummer, String abbreviation) {}

    private ZoneFile() {}

    /** It lists each change in the years that a guest can have, and so needs no rule for later ones. */
    public static byte[] of(ZoneId zone) throws IOException {
        List<Instant> changes = new ArrayList<>();
        ZoneOffsetTransition next = zone.getRules().nextTransition(Instant.EPOCH);
        while (next != null && next.getInstant().isBefore(Timeline.END)) {
            changes.add(next.getInstant());
            next = zone.getRules().nextTransition(next.getInstant());
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        writeBlock(
                out,
                zone,
                changes.stream()
                        .filter(at -> at.getEpochSecond() <= Integer.MAX_VALUE)
                        .toList(),
                false);
        writeBlock(out, zone, changes, true);
        out.writeBytes("\n\n");
        return bytes.toByteArray();
    }

    private static void writeBlock(DataOutputStream out, ZoneId zone, List<Instant> changes, boolean wide)
            throws IOException {
        List<Type> types = Stream.concat(Stream.of(Instant.EPOCH), changes.stream())
                .map(at -> typeAt(zone, at))
                .distinct()
                .toList();
        String names =
                types.stream().map(type -> type.abbreviation + '\0').distinct().collect(Collectors.joining());
        out.writeBytes("TZif2");
        out.write(new byte[15]);
        for (int count : new int[] {0, 0, 0, changes.size(), types.size(), names.length()}) {
            out.writeInt(count);
        }
        for (Instant at : changes) {
            if (wide) {
                out.writeLong(at.getEpochSecond());
            } else {
                out.writeInt((int) at.getEpochSecond());
            }
        }
        for (Instant at : changes) {
            out.writeByte(types.indexOf(typeAt(zone, at)));
        }
        for (Type type : types) {
            out.writeInt(type.offsetSeconds);
            out.writeBoolean(type.isSummer);
            out.writeByte(names.indexOf(type.abbreviation + '\0'));
        }
        out.writeBytes(names);
    }

    private static Type typeAt(ZoneId zone, Instant at) {
        ZoneOffset offset = zone.getRules().getOffset(at);
        boolean isSummer = zone.getRules().isDaylightSavings(at);
        String name = TimeZone.getTimeZone(zone).getDisplayName(isSummer, TimeZone.SHORT, Locale.US);
        return new Type(
                offset.getTotalSeconds(),
                isSummer,
                name.matches("[A-Za-z]{3,6}")
                        ? name
                        : DateTimeFormatter.ofPattern("x").format(offset));
    }
}

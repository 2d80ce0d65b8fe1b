package dev.sandglass.cli.doctor;

/** What doctor has found of one part. For anything but OK, the message says what to do. */
public record Finding(String check, Status status, String message) {
    public enum Status {
        OK,
        /** Sandboxes work in spite of it, or it could not be checked. */
        NOTE,
        FAULT
    }

    static Finding ok(String check, String message) {
        return new Finding(check, Status.OK, message);
    }

    static Finding note(String check, String message) {
        return new Finding(check, Status.NOTE, message);
    }

    public static Finding fault(String check, String message) {
        return new Finding(check, Status.FAULT, message);
    }
}

package dev.sandglass.api.clock;

/**
 * The CEL rules by which the API server refuses a bad clock at once. They must accept all that {@link ClockParser}
 * does; what they let through is left to it.
 *
 * <p>Before Kubernetes 1.34 the cost of a rule on an int-or-string is estimated for 3 MB of text, whatever its
 * maxLength. That leaves each rule on the offset about 120 characters of regular expression, and no loop.
 */
public final class ClockRules {
    public static final String WRITE_A_DATE = "; write a date such as \"2025-03-01T09:00:00Z\"";
    static final String WRITE_A_KEY =
            "has an unknown key; write offset, start, pause, rate, advance, step, stepTimeout, reset, onRestore, timeZone or follow";

    /** CEL cannot select a key that the schema lacks, but size() counts it, so an unknown key makes the sides differ. */
    public static final String ONLY_KNOWN_KEYS =
            "size(dyn(self)) == (has(self.offset) ? 1 : 0) + (has(self.start) ? 1 : 0) + (has(self.pause) ? 1 : 0)";

    /** The same for a sandbox's clock. A rate has no type in the schema, since it may be a fraction or a text. */
    static final String ONLY_CLOCK_KEYS =
            ONLY_KNOWN_KEYS + " + (has(dyn(self).rate) ? 1 : 0) + (has(self.advance) ? 1 : 0)"
                    + " + (has(self.step) ? 1 : 0) + (has(self.stepTimeout) ? 1 : 0) + (has(self.reset) ? 1 : 0)"
                    + " + (has(self.onRestore) ? 1 : 0) + (has(self.timeZone) ? 1 : 0) + (has(self.follow) ? 1 : 0)";

    /** Of a SandboxClock. It has no slash, so it cannot lead into another namespace. */
    public static final String NAME = "[a-z0-9]([-.a-z0-9]{0,61}[a-z0-9])?";

    static final String WRITE_A_NAME = "write the name of one in the same namespace";
    static final String FOLLOW_ALONE =
            "goes with no other clock option but the time zone; set the others on the SandboxClock";

    /**
     * The arguments with which a message formats the whole clock, unknown keys included. The API server hides those
     * behind the schema, but a variable that holds an optional gives up the plain map, in cel-go 0.17 to 0.26 at least.
     * Where it does not, the expression fails and the rule's fixed message is shown. To pick out the one key would
     * take a loop over a map of any size, whose estimated cost can get a CRD refused.
     */
    public static final String AS_WRITTEN = "[optional.of(dyn(self))].map(clock, clock.value())";

    public static final String PAUSE_IS_A_MODE = "self.trim().lowerAscii() in ['freeze', 'continue']";
    public static final String WRITE_A_MODE = "is not a pause mode; write freeze or continue";

    /** For ttl and the other lifetimes. The cost limit of a whole CRD has no room for all rules of an offset on each. */
    public static final String IS_A_LENGTH = "type(self) == int ? self >= 0 : self.matches(r'^[\\s+]*[\\d.Pp]')";

    public static final String WRITE_A_LENGTH = "is not a length of time; write one such as 90s, 30m or 7d";
    public static final String WRITE_NO_MONTHS =
            "has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)";

    static final String OFFSET_IS_A_DURATION = "type(self) == int || self.matches("
            + "r'(?i)^\\s*[+-]?\\s*([\\d.]+(e[+-]?\\d\\d?)?|([\\d.]+\\s*[a-z]+\\s*)+|P(T?[\\d.,]+[YMWDHS])+)\\s*$')";

    public static final String OFFSET_HAS_NO_MONTHS =
            "type(self) == int || !self.matches(r'^[^Pp]*\\d\\s*M(\\PL|$)|(?i:\\d\\s*mo|^\\PL*P[^T]*\\d[YM])')";

    /** The months of the rule above pass here, so that they get one message. */
    static final String OFFSET_HAS_KNOWN_UNITS = "type(self) == int || self.matches(r'(?i)^\\W*\\pL|^(\\PL+("
            + "y(ea)?r?s?|w(ee)?k?s?|d(ays?)?|h(ou)?r?s?|m(in(ute)?|o\\pL*)?s?|(m|milli)?s(ec(ond)?s?)?|e))*\\PL*$')";

    /** Judges a text by its first number, if that counts seconds, years, weeks or days. */
    static final String OFFSET_IS_IN_RANGE = "type(self) == int ? self >= -4607409600 && self <= 4607409600"
            + " : !self.matches(r'^[^.\\d]*\\d') || double(self.find(r'\\d+')) * ("
            + "self.matches(r'^\\D*[\\d. ]+[yY]') ? 31536000.0"
            + " : self.matches(r'^\\D*[\\d. ]+[wW]') ? 604800.0"
            + " : self.matches(r'^\\D*[\\d. ]+[dD]') ? 86400.0"
            + " : self.matches('[mMeE]') ? 0.0 : 1.0) <= 4607409600.0";

    private static final String DAY = "\\d{4}-?\\d\\d-?\\d\\d";
    private static final String TIME = "(T| +)\\d\\d:?\\d\\d(:?\\d\\d([.,]\\d+)?)?";
    private static final String ZONE = " *(Z|UTC|[+-]\\d\\d(:?\\d\\d)?)";

    static final String START_IS_A_DATE = "self.matches(r'(?i)^\\s*" + DAY + "(" + TIME + "(" + ZONE + ")?)?\\s*$')";

    public static final String WRITE_AN_OFFSET = "has no time zone" + WRITE_A_DATE + " or add an offset such as +02:00";
    static final String WRITE_A_ZONE = WRITE_AN_OFFSET + ", or set timeZone";

    public static final String START_IS_LOCAL = "self.start.matches(r'(?i)^\\s*" + DAY + "(" + TIME + ")?\\s*$')";
    static final String START_HAS_A_ZONE = "!has(self.start) || has(self.timeZone) || !" + START_IS_LOCAL;

    private static final String POSSIBLE_DAY = "(\\d{4}-?((0[1-9]|1[0-2])-?(0[1-9]|1\\d|2[0-8])"
            + "|(0[13-9]|1[0-2])-?(29|30)|(0[13578]|1[02])-?31)"
            + "|(\\d\\d(0[48]|[2468][048]|[13579][26])|2000)-?02-?29)";
    private static final String POSSIBLE_TIME = "(T| +)([01]\\d|2[0-3]):?[0-5]\\d(:?[0-5]\\d([.,]\\d+)?)?";
    private static final String POSSIBLE_ZONE = " *(Z|UTC|[+-]((0\\d|1[0-7])(:?[0-5]\\d)?|18(:?00)?))";
    private static final String IS_POSSIBLE =
            "self.matches(r'(?i)^\\s*" + POSSIBLE_DAY + "(" + POSSIBLE_TIME + "(" + POSSIBLE_ZONE + ")?)?\\s*$')";

    static final String START_IS_POSSIBLE = "!" + START_IS_A_DATE + " || " + IS_POSSIBLE;

    /** Exact for RFC 3339, the only form that CEL reads. Other forms are judged by their day. */
    static final String START_IS_IN_RANGE = "!" + IS_POSSIBLE + " || ("
            + "self.matches(r'^[12]\\d{3}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|[+-]\\d\\d:\\d\\d)$')"
            + " ? timestamp(self) >= timestamp('1970-01-01T00:00:00Z')"
            + " && timestamp(self) < timestamp('2117-01-01T00:00:00Z')"
            + " : self.matches(r'^\\s*(19[7-9]|20|210|211[0-6]|1969-?12-?31.*-|2117-?01-?01.*\\+)'))";

    private ClockRules() {}
}

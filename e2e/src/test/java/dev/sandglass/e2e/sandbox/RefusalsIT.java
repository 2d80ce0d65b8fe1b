package dev.sandglass.e2e.sandbox;

import static dev.sandglass.e2e.sandbox.SandboxHandle.BUSYBOX;
import static dev.sandglass.e2e.sandbox.SandboxHandle.condition;
import static dev.sandglass.e2e.sandbox.SandboxHandle.manifest;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandglass.devtool.host.Project;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Slow;
import dev.sandglass.e2e.harness.TestNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Bad input is refused by kubectl apply or stalls its Sandbox, and never makes a pod. */
@EndToEnd
class RefusalsIT {
    private static final String CONTAINERS = "containers: [{name: a, " + BUSYBOX + "}]";

    private final TestNamespace namespace;

    RefusalsIT(TestNamespace namespace) {
        this.namespace = namespace;
    }

    @Test
    void schemaTakesEveryClockThatTheParserDoes() throws IOException {
        List<List<String>> forms = forms("accepted");
        String manifests = IntStream.range(0, forms.size())
                .mapToObj(i -> manifest(
                        "form-" + i, clock(forms.get(i).get(0), forms.get(i).get(1))))
                .collect(Collectors.joining());

        String created = namespace
                .kubectl("create", "--dry-run=server", "--filename=-")
                .input(manifests + manifest("number", BUSYBOX + ", clock: {offset: 4607409600}"))
                .output();

        assertThat(created).hasLineCount(forms.size() + 1);
    }

    @ParameterizedTest
    @MethodSource("refusedForms")
    void refusedClockNamesFieldValueCauseAndARightForm(
            String field, String value, String cause, String rightForm, String refusedBy) {
        String name = "form-" + Integer.toHexString(List.of(field, value).hashCode());
        String message = refusedBy.equals("schema")
                ? refusedAtOnce(name, clock(field, value))
                : stalled(name, clock(field, value), "InvalidClock");

        assertThat(message).contains("spec.clock." + field, '"' + value + '"', cause, rightForm);
    }

    static Stream<Arguments> refusedForms() throws IOException {
        return forms("refused").stream().map(cells -> Arguments.of(cells.toArray()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            clock: {ofset: -1d}                              | spec.clock        | unknown key; write offset, start, pause, rate
            clock: {pause: freeze, tiem: x}                  | spec.clock        | "tiem":
            clock: {offset: 1d, start: "2025-03-01T00:00Z"}  | spec.clock        | both set; keep one
            clock: {offset: -4607409601}                     | spec.clock.offset | beyond 146 years
            clock: {start: 2025-03-01 09:00:00}              | spec.clock.start  | no time zone
            clock: {rate: -1}                                | spec.clock.rate   | greater than or equal to 0
            clock: {rate: 86401}                             | spec.clock.rate   | less than or equal to 86400
            clock: {rate: fast}                              | spec.clock.rate   | "fast"
            clock: {advance: -1d}                            | spec.clock.advance | "-1d" is not a length of time; write
            clock: {advance: 1d, step: 1mo}                  | spec.clock.step   | ambiguous; write days
            clock: {onRestore: Later}                        | spec.clock.onRestore | write Restart or Continue
            clock: {timeZone: "+02:00"}                      | spec.clock.timeZone | write a name such as Europe/Berlin
            network: Host                                    | spec.network      | "Cluster", "Internet", "None"
            podTemplate: {spec: {containers: [{name: a, image: b}]}} | spec      | exactly one of image, podTemplate
            """)
    void applyRefusesEvenWithoutValidation(String fields, String field, String cause) {
        assertThat(refusedAtOnce("refused", BUSYBOX + ", " + fields)).contains(field, cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SandboxPool     | size: 1, image: a
            SandboxSnapshot | sandbox: a
            """)
    void everyKindShowsTheUnknownKeyOfItsClock(String kind, String spec) {
        Result result = namespace.tryApply(
                manifest("refused", spec + ", clock: {puase: {a: [1]}}").replace("kind: Sandbox", "kind: " + kind));

        assertThat(result.stderr()).contains("spec.clock", "\"puase\":", "has an unknown key");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            spec: {hostNetwork: true, %s}                                      | spec.hostNetwork
            spec: {hostPID: true, %s}                                          | spec.hostPID
            spec: {hostIPC: true, %s}                                          | spec.hostIPC
            spec: {runtimeClassName: gvisor, %s}                               | spec.runtimeClassName
            metadata: {annotations: {dev.gvisor.flag.debug: x}}, spec: {%s}    | metadata.annotations
            metadata: {annotations: {sandglass.dev/report: x}}, spec: {%s}     | metadata.annotations
            metadata: {labels: {sandglass.dev/sandbox: x}}, spec: {%s}         | metadata.labels
            spec: {%s, initContainers: [{name: i, image: b, securityContext: {privileged: true}}]} \
                | spec.initContainers[0].securityContext.privileged
            """)
    void templateMayNotLeaveItsSandboxOrItsClock(String template, String field) {
        assertThat(refusedAtOnce("refused", "podTemplate: {" + template.formatted(CONTAINERS) + "}"))
                .contains("spec.podTemplate." + field, "remove");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            quoted   | rate: "86401"                                       | spec.clock.rate "86401" is too high
            zone     | timeZone: Mars/Olympus                              | spec.clock.timeZone "Mars/Olympus" is not a time zone
            skipped  | timeZone: Europe/Berlin, start: "2028-03-26T02:30"  | is skipped in Europe/Berlin
            repeated | timeZone: Europe/Berlin, start: "2028-10-29T02:30"  | add +02:00 for the first or +01:00 for the second
            """)
    @Slow
    void clockThatTheSchemaCannotJudgeStalls(String name, String fields, String cause) {
        assertThat(stalled(name, BUSYBOX + ", clock: {" + fields + "}", "InvalidClock"))
                .contains(cause);
    }

    @Test
    void unknownFieldStallsInsteadOfBeingPruned() {
        assertThat(stalled("unknown", BUSYBOX + ", clok: {offset: -1d}", "InvalidSpec"))
                .contains("spec.clok is unknown", "clock, command");
    }

    @Test
    void misspeltFieldOfATemplateIsNamed() {
        String spec = "podTemplate: {spec: {containers: [{name: a, image: b, comand: [date]}]}}";
        assertThat(stalled("misspelt", spec, "InvalidPod")).contains("containers[0].comand");
    }

    private String refusedAtOnce(String name, String spec) {
        Result result = applyLeniently(name, spec);
        assertThat(result.succeeded()).as(result.output()).isFalse();
        return result.stderr();
    }

    private String stalled(String name, String spec, String reason) {
        Result result = applyLeniently(name, spec);
        assertThat(result.succeeded()).as(result.output()).isTrue();
        SandboxHandle sandbox = new SandboxHandle(namespace, name);
        JsonNode status = sandbox.await(reason);
        assertThat(condition(status, "Stalled", "status")).isEqualTo("True");
        assertThat(sandbox.pod()).isNull();
        return condition(status, "Stalled", "message");
    }

    private Result applyLeniently(String name, String spec) {
        return namespace
                .kubectl("apply", "--validate=false", "--filename=-")
                .input(manifest(name, spec))
                .run();
    }

    private static String clock(String field, String value) {
        return BUSYBOX + ", clock: {%s: '%s'}".formatted(field, value);
    }

    /** The rows of a table that the parser's tests read too. Each begins with a field and its value. */
    private static List<List<String>> forms(String table) throws IOException {
        Path file = Project.find().resolve("operator/api/src/test/resources/clocks/" + table + ".csv");
        return Files.readAllLines(file).stream()
                .filter(line -> !line.startsWith("#"))
                .map(line -> Arrays.stream(line.split("\\|", -1))
                        .map(cell -> cell.strip().replace("'", ""))
                        .toList())
                .toList();
    }
}

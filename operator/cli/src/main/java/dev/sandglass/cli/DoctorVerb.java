package dev.sandglass.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.cli.doctor.Doctor;
import dev.sandglass.cli.doctor.Finding;
import dev.sandglass.cli.options.OutputOption;
import dev.sandglass.cli.output.Formats;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.kubeconfig.Connection;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "doctor", description = "Checks the installation and each node, and says what to do about a fault.")
final class DoctorVerb extends Verb {
    @Option(names = "--before-install", description = "Checks only whether Sandglass can be installed.")
    private boolean beforeInstall;

    @Option(
            names = "--release-namespace",
            paramLabel = "NAME",
            description = "Where the chart is going to be installed; sandglass-system by default.")
    private String releaseNamespace = "sandglass-system";

    @Mixin
    private OutputOption output = new OutputOption();

    @Override
    public Integer call() {
        if (!Connection.isNamespace(releaseNamespace)) {
            throw usageError("--release-namespace \"" + releaseNamespace + "\" cannot name a namespace");
        }
        List<Finding> findings = examine();
        String table = Formats.table(findings.stream()
                .map(finding -> List.of(status(finding), finding.check(), finding.message()))
                .toList());
        List<String> faults = findings.stream()
                .filter(finding -> finding.status() == Finding.Status.FAULT)
                .map(Finding::check)
                .toList();
        output.print(out(), table, faults, () -> {
            ObjectNode report = JsonNodeFactory.instance.objectNode().put("healthy", faults.isEmpty());
            ArrayNode checks = report.putArray("checks");
            findings.forEach(finding -> checks.addObject()
                    .put("check", finding.check())
                    .put("status", status(finding))
                    .put("message", finding.message()));
            return report;
        });
        return faults.isEmpty() ? 0 : 1;
    }

    private List<Finding> examine() {
        try (Cluster cluster = connect()) {
            Doctor doctor = new Doctor(cluster, releaseNamespace, Instant.now());
            return beforeInstall ? doctor.beforeInstall() : doctor.findings();
        } catch (SandglassException e) {
            return List.of(Finding.fault("cluster", e.getMessage()));
        }
    }

    private static String status(Finding finding) {
        return finding.status().name().toLowerCase(Locale.ROOT);
    }
}

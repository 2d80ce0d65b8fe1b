package dev.sandglass.devtool;

import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Project;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Document;
import org.xml.sax.SAXException;

/** The totals of one test runner's reports. */
record TestCounts(int total, int failed, int skipped) {
    static void report(Project project, PrintStream out) throws IOException {
        List<Path> modules = new ArrayList<>(Disk.list(project.resolve("operator"), "*"));
        modules.add(project.resolve("devtool"));
        modules.add(project.resolve("e2e"));
        TestCounts unit = read(modules, "surefire-reports");
        TestCounts endToEnd = read(modules, "failsafe-reports");
        out.println("Unit tests:       " + unit);
        out.println("End-to-end tests: " + endToEnd);
        if (unit.failed + endToEnd.failed > 0) {
            throw new Failure("tests failed; see the reports under target/");
        }
        if (unit.passed() == 0 || endToEnd.passed() == 0) {
            throw new Failure("no %s test ran; look for a skip flag in MAVEN_ARGS, MAVEN_OPTS or settings.xml"
                    .formatted(unit.passed() == 0 ? "unit" : "end-to-end"));
        }
    }

    private static TestCounts read(List<Path> modules, String reports) throws IOException {
        int total = 0;
        int failed = 0;
        int skipped = 0;
        for (Path module : modules) {
            for (Path file : Disk.list(module.resolve("target").resolve(reports), "TEST-*.xml")) {
                Document report = parse(file);
                total += count(report, "testcase");
                failed += count(report, "failure") + count(report, "error");
                skipped += count(report, "skipped");
            }
        }
        return new TestCounts(total, failed, skipped);
    }

    private static Document parse(Path file) throws IOException {
        try {
            return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
        } catch (ParserConfigurationException | SAXException e) {
            throw new Failure("cannot read the test report " + file + ": " + e.getMessage(), e);
        }
    }

    private static int count(Document report, String element) {
        return report.getElementsByTagName(element).getLength();
    }

    private int passed() {
        return total - failed - skipped;
    }

    @Override
    public String toString() {
        return "%d passed, %d failed, %d skipped".formatted(passed(), failed, skipped);
    }
}

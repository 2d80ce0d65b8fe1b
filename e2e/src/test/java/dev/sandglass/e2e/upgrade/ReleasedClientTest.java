package dev.sandglass.e2e.upgrade;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.api.sandbox.Phase;
import dev.sandglass.client.Sandglass;
import dev.sandglass.devtool.host.Disk;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.model.JApiMethod;
import japicmp.output.OutputFilter;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import javassist.CtClass;
import javassist.CtMethod;
import javassist.Modifier;
import javassist.bytecode.AnnotationDefaultAttribute;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReleasedClientTest {
    private static final Pattern CLIENT = Pattern.compile("dev\\.sandglass\\.client\\.(?!internal\\.).*");
    private static final Pattern OWN_TYPE = Pattern.compile("L(dev/sandglass/[\\w/$]+)");

    @Test
    void programsWrittenAgainstTheReleaseStillCompileAndLink(@TempDir Path scratch) throws Exception {
        Map<String, JApiClass> released = compare(releasedJars(), currentJars(scratch)).stream()
                .filter(type ->
                        type.getOldClass().filter(ReleasedClientTest::isVisible).isPresent())
                .collect(toMap(JApiClass::getFullyQualifiedName, type -> type));
        Map<String, JApiClass> api = new TreeMap<>();
        released.keySet().stream().filter(CLIENT.asMatchPredicate()).forEach(name -> reach(name, released, api));
        assertThat(api)
                .containsKeys(
                        "dev.sandglass.client.Sandglass$Builder",
                        "dev.sandglass.client.junit.TempSandbox",
                        "dev.sandglass.api.sandbox.Phase");

        api.values().stream().flatMap(type -> type.getMethods().stream()).forEach(ReleasedClientTest::judgeDefault);
        List<JApiClass> broken = api.values().stream()
                .filter(type -> !type.isBinaryCompatible() || !type.isSourceCompatible())
                .toList();

        assertThat(broken).withFailMessage(() -> describe(broken)).isEmpty();
    }

    /** Adds a type, and those of the project that its users get through it. */
    private static void reach(String name, Map<String, JApiClass> released, Map<String, JApiClass> api) {
        JApiClass type = released.get(name);
        if (type == null || api.put(name, type) != null) {
            return;
        }
        CtClass old = type.getOldClass().orElseThrow();
        Stream.of(old.getMethods(), old.getConstructors(), old.getFields())
                .flatMap(Stream::of)
                .filter(member -> Modifier.isPublic(member.getModifiers()))
                .flatMap(member -> OWN_TYPE.matcher(member.getSignature() + member.getGenericSignature())
                        .results())
                .forEach(used -> reach(used.group(1).replace('/', '.'), released, api));
    }

    /** japicmp overlooks the default of an annotation's element: with one it may be added, and it must not lose it. */
    private static void judgeDefault(JApiMethod method) {
        boolean had =
                method.getOldMethod().filter(ReleasedClientTest::hasDefault).isPresent();
        boolean has =
                method.getNewMethod().filter(ReleasedClientTest::hasDefault).isPresent();
        assertThat(had && !has)
                .as("the default of %s() is gone", method.getName())
                .isFalse();
        if (has && method.getOldMethod().isEmpty()) {
            method.getCompatibilityChanges().clear();
        }
    }

    private static boolean hasDefault(CtMethod element) {
        return element.getAttribute(AnnotationDefaultAttribute.tag) != null;
    }

    private static boolean isVisible(CtClass type) {
        return Modifier.isPublic(type.getModifiers());
    }

    private static List<JApiClass> compare(List<Path> released, List<Path> current) {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.getClassPathEntries()
                .addAll(List.of(System.getProperty("java.class.path").split(File.pathSeparator)));
        List<JApiClass> types = new JarArchiveComparator(options).compare(archives(released), archives(current));
        // The comparison alone also counts package-private members, which no program of a user can reach.
        new OutputFilter(Options.newDefault()).filter(types);
        return types;
    }

    private static List<JApiCmpArchive> archives(List<Path> jars) {
        return jars.stream()
                .map(jar -> new JApiCmpArchive(jar.toFile(), "n.a."))
                .toList();
    }

    private static List<Path> releasedJars() throws IOException {
        return Disk.list(LastRelease.built().resolve("operator/cli/target/lib"), "sandglass-{api,client}-*.jar");
    }

    /** Before Maven's package phase a module is a folder, which japicmp cannot read. */
    private static List<Path> currentJars(Path scratch) throws URISyntaxException {
        List<Path> jars = new ArrayList<>();
        for (Class<?> type : List.of(Phase.class, Sandglass.class)) {
            Path module = Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
            jars.add(Files.isDirectory(module) ? pack(module, scratch.resolve(type.getName() + ".jar")) : module);
        }
        return jars;
    }

    private static Path pack(Path classes, Path jar) {
        int exitCode = ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "--create", "--file", jar.toString(), "-C", classes.toString(), ".");
        assertThat(exitCode).isZero();
        return jar;
    }

    private static String describe(List<JApiClass> broken) {
        Options options = Options.newDefault();
        options.setOutputOnlyModifications(true);
        return "The client breaks programs that were written against the release, at the lines with ! or *:\n"
                + new StdoutOutputGenerator(options, new ArrayList<>(broken)).generate();
    }
}

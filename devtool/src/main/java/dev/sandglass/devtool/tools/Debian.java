package dev.sandglass.devtool.tools;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Failure;
import dev.sandglass.devtool.host.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * Puts Debian packages into the cache, not onto the machine. apt does the fetching, with package lists of its own,
 * so the machine's proxy settings apply and every file is checked against Debian's signature.
 */
final class Debian {
    /** Debian 13, whose Go programs run on Debian 12 too. */
    static final String TRIXIE = "trixie";

    private static final String KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";
    private static final Set<String> SUITES = Set.of("bookworm", TRIXIE, "oldstable", "stable", "testing", "sid");

    private final Cache cache;

    Debian(Cache cache) {
        this.cache = cache;
    }

    /** The machine's own release, whose packages fit the libraries that it has. */
    static String ownSuite() {
        return Command.of("sh", "-c", ". /etc/os-release && echo \"$VERSION_CODENAME\"")
                .output();
    }

    /** A folder with the packages' files. */
    Path unpack(String suite, String... packages) throws IOException {
        return cache.entry("debian-" + suite + "-" + String.join("-", packages), folder -> {
            System.err.println("Fetching " + String.join(", ", packages) + " from Debian " + suite);
            Path work = folder.resolve("apt");
            Files.createDirectories(work.resolve("lists/partial"));
            Disk.write(work.resolve("sources.list"), source(suite) + "\n");
            apt(work).with("update", "--error-on=any").output();
            apt(work).with("download").withAll(List.of(packages)).output();
            for (Path archive : Disk.list(work, "*.deb")) {
                Command.of("dpkg-deb", "--extract", archive, folder).output();
            }
            Disk.deleteTree(work);
        });
    }

    /** The root folder of a system with the essential packages, these, and what they depend on. */
    Path install(String suite, String... packages) throws IOException {
        String list = String.join(",", packages);
        return cache.entry("debian-" + suite + "-system-" + Sha256.shortOf(list), folder -> {
                    System.err.println("Installing Debian " + suite + " with " + list + " in the cache");
                    // mmdebstrap does not read the machine's apt settings.
                    Path proxy = Disk.write(
                            folder.resolve("proxy.conf"),
                            Command.of("apt-config", "dump", "Acquire::http", "Acquire::https")
                                            .output() + "\n");
                    // What it mounts must not outlive it in the cache, even if it is killed.
                    Command.of("unshare", "--mount", "mmdebstrap", "--mode=root", "--variant=essential")
                            .with("--include=" + list, "--aptopt=" + proxy, "--aptopt=Acquire::Retries 3")
                            .with(suite, folder.resolve("root"), source(suite))
                            .timeout(Duration.ofHours(1))
                            .output();
                    Files.delete(proxy);
                    Files.delete(folder.resolve("root/etc/apt/apt.conf.d/99mmdebstrap"));
                })
                .resolve("root");
    }

    private static String source(String suite) {
        return "deb [signed-by=%s] %s %s main".formatted(KEYRING, address(), suite);
    }

    private static Command apt(Path work) {
        return Command.of("apt-get", "-qq")
                .in(work)
                .with("-o", "Dir::Etc::SourceList=" + work.resolve("sources.list"))
                .with("-o", "Dir::Etc::SourceParts=/dev/null")
                .with("-o", "Dir::State::Lists=" + work.resolve("lists"))
                .with("-o", "Dir::State::Status=/dev/null")
                .with("-o", "Dir::Cache=" + work)
                .with("-o", "Acquire::Languages=none")
                .with("-o", "Acquire::Retries=3");
    }

    private static String address() {
        if (!Files.exists(Path.of(KEYRING))) {
            throw new Failure("fetching programs from Debian needs Debian 12 or 13, with debian-archive-keyring");
        }
        return addressIn(Command.of("apt-get", "indextargets", "--no-release-info")
                .with("--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)")
                .output());
    }

    /**
     * Picks Debian's own archive from lines of address, suite and component. Vendors name their suites after Debian's
     * too, but have no {@code -updates} suite beside them.
     */
    static String addressIn(String sources) {
        List<List<String>> main = sources.lines()
                .map(line -> List.of(line.split(" ", -1)))
                .filter(source -> source.size() == 3 && source.get(2).equals("main"))
                .toList();
        List<List<String>> candidates =
                main.stream().filter(source -> SUITES.contains(source.get(1))).toList();
        return candidates.stream()
                .filter(source -> main.contains(List.of(source.get(0), source.get(1) + "-updates", "main")))
                .findFirst()
                .or(() -> candidates.stream().findFirst())
                .orElseThrow(
                        () -> new Failure("apt's sources name no Debian archive; add one in /etc/apt/sources.list.d"))
                .get(0);
    }
}

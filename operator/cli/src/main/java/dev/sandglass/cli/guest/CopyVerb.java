package dev.sandglass.cli.guest;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.sandglass.cli.Verb;
import dev.sandglass.cli.options.ContainerOption;
import dev.sandglass.cli.options.TimeoutOption;
import dev.sandglass.client.internal.ClientReason;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Kind;
import dev.sandglass.client.internal.Resource;
import dev.sandglass.client.internal.SandboxOperations;
import dev.sandglass.client.internal.guest.FileCopies;
import dev.sandglass.client.internal.guest.Guest;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "cp",
        description = {
            "Copies a file or a folder into a sandbox, or out of it. Files that go in are dated by the guest's clock.",
            "If the target is a folder or ends with /, the copy goes inside it. FOLDER/. copies only the contents."
        },
        customSynopsis = {
            "${ROOT-COMMAND-NAME} cp [OPTIONS] PATH SANDBOX:PATH",
            "       ${ROOT-COMMAND-NAME} cp [OPTIONS] SANDBOX:PATH PATH"
        })
public final class CopyVerb extends Verb {
    private static final Pattern IN_GUEST = Pattern.compile("([^/:]+):(.*)", Pattern.DOTALL);

    @Mixin
    private ContainerOption container = new ContainerOption();

    @Mixin
    private TimeoutOption timeoutOption = new TimeoutOption();

    @Parameters(index = "0", paramLabel = "SOURCE", description = "Write ./ before a local path that has a colon.")
    private String source = "";

    @Parameters(index = "1", paramLabel = "TARGET", description = "Missing parents are created.")
    private String target = "";

    @Override
    public Integer call() {
        Matcher from = IN_GUEST.matcher(source);
        Matcher to = IN_GUEST.matcher(target);
        boolean isUpload = to.matches();
        if (isUpload == from.matches()) {
            throw usageError("exactly one of the paths must be SANDBOX:PATH, as in cp ./job.py box:/tmp");
        }
        if (source.isEmpty() || target.isEmpty()) {
            throw usageError("the local path is empty; write . for the current folder");
        }
        Matcher inGuest = isUpload ? to : from;
        Duration timeout = timeoutOption.timeout();
        try (Cluster cluster = connect()) {
            Resource sandbox = new SandboxOperations(waiter(cluster, timeout))
                    .awaitRunning(cluster.get(Kind.SANDBOX, inGuest.group(1)));
            FileCopies copies = new FileCopies(new Guest(cluster, sandbox), container.name(), timeout, this::warn);
            if (isUpload) {
                upload(copies, inGuest.group(2));
            } else {
                download(copies, inGuest.group(2));
            }
            return 0;
        } catch (IOException e) {
            throw ClientReason.COPY_FAILED.because("cannot copy %s to %s: %s".formatted(source, target, cause(e)), e);
        }
    }

    private void upload(FileCopies copies, String guestPath) throws IOException {
        boolean intoFolder = guestPath.endsWith("/") || copies.isFolder(guestPath);
        copies.upload(Path.of(source), intoFolder ? inside(guestPath, source) : guestPath);
    }

    private void download(FileCopies copies, String guestPath) throws IOException {
        boolean intoFolder = target.endsWith("/") || Files.isDirectory(Path.of(target));
        Path path = Path.of(intoFolder ? inside(target, guestPath) : target);
        if (Files.exists(path, NOFOLLOW_LINKS)
                && !Files.isRegularFile(path, NOFOLLOW_LINKS)
                && !Files.isDirectory(path)) {
            throw new IOException(
                    path + " is a link or a device, which the copy would replace; name a file, or use exec -- cat");
        }
        copies.download(guestPath, path);
    }

    /** Where a source lands in a folder. One whose path ends without a name of its own gives only its contents. */
    private static String inside(String folder, String source) {
        String path = source.replaceFirst("/+\\z", "");
        String name = path.substring(path.lastIndexOf('/') + 1);
        if (List.of("", ".", "..").contains(name)) {
            return folder;
        }
        return folder.isEmpty() || folder.endsWith("/") ? folder + name : folder + "/" + name;
    }

    /** Java's message for these is only the path. */
    private static String cause(IOException wrapped) {
        Throwable failure = wrapped.getCause() instanceof IOException inner ? inner : wrapped;
        if (failure instanceof NoSuchFileException) {
            return failure.getMessage() + " does not exist; check the path";
        } else if (failure instanceof AccessDeniedException) {
            return "you have no access to " + failure.getMessage();
        } else if (failure instanceof FileAlreadyExistsException) {
            return failure.getMessage() + " exists and is no folder; choose another target";
        }
        return String.valueOf(failure.getMessage());
    }
}

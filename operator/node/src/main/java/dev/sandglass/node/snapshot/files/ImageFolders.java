package dev.sandglass.node.snapshot.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.DataOutputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Tells a guest what its image has in a folder, so that it can leave out what is unchanged.
 *
 * <p>The guest picks a folder by its number in an earlier listing, so no name of its making is used on the node. A
 * listing is, for each entry, the counted name, the ctime in nanoseconds and whether it is a folder; then an empty name.
 */
final class ImageFolders {
    // gVisor keeps the writable layer in this file, and hides it from the guest.
    private static final String FILESTORE = ".gvisor.filestore.";
    private static final int MAX_HELD_FOLDERS = 200_000;
    // Nothing can be below it, so the look that toUri takes at a path finds nothing.
    private static final Path NOWHERE = Path.of("/dev/null");

    private record Listed(Path folder, List<Path> subfolders) {}

    private final Path root;
    private final List<Listed> trail = new ArrayList<>();

    ImageFolders(Path root) {
        this.root = root;
    }

    void listRoot(DataOutputStream out) throws IOException {
        list(root, out);
    }

    /** Lists a subfolder of the folder that was last listed at {@code depth - 1}. */
    void list(int depth, int number, DataOutputStream out) throws IOException {
        if (depth < 1
                || depth > trail.size()
                || number < 0
                || number >= trail.get(depth - 1).subfolders().size()) {
            throw new ArchiveException("the guest asked for a folder that its image does not have");
        }
        trail.subList(depth, trail.size()).clear();
        Listed parent = trail.get(depth - 1);
        list(parent.folder().resolve(parent.subfolders().get(number)), out);
    }

    // No guest can write to the image, so what was a folder when it was listed has not become a link.
    private void list(Path folder, DataOutputStream out) throws IOException {
        int room = MAX_HELD_FOLDERS
                - trail.stream().mapToInt(listed -> listed.subfolders().size()).sum();
        List<Path> subfolders = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
            for (Path entry : entries) {
                Path name = entry.getFileName();
                if (trail.isEmpty() && name.toString().startsWith(FILESTORE)) {
                    continue;
                }
                if (describe(entry, out)) {
                    subfolders.add(name);
                }
                if (subfolders.size() > room) {
                    throw new IOException("the image has more than " + MAX_HELD_FOLDERS + " folders along one path");
                }
            }
        } catch (DirectoryIteratorException e) {
            throw new IOException("cannot list the image: " + e.getMessage(), e);
        }
        trail.add(new Listed(folder, subfolders));
        out.writeInt(0);
        out.flush();
    }

    /** Returns whether the entry is a folder. */
    private static boolean describe(Path entry, DataOutputStream out) throws IOException {
        Map<String, Object> attributes = Files.readAttributes(entry, "unix:ctime,isDirectory", NOFOLLOW_LINKS);
        boolean isFolder = attributes.get("isDirectory") instanceof Boolean folder && folder;
        byte[] name = bytesOf(entry.getFileName());
        out.writeInt(name.length);
        out.write(name);
        out.writeLong(attributes.get("ctime") instanceof FileTime time ? time.to(TimeUnit.NANOSECONDS) : 0);
        out.writeBoolean(isFolder);
        return isFolder;
    }

    // A URI is the only form in which Java gives up the bytes of a name that is not in its own encoding.
    private static byte[] bytesOf(Path name) {
        String escaped = NOWHERE.resolve(name).toUri().getRawPath();
        String last = escaped.substring(escaped.lastIndexOf('/') + 1);
        return URLDecoder.decode(last.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1);
    }
}

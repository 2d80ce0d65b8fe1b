package dev.sandglass.node.snapshot.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;

/** Writes archives by hand, wrong ones too. It begins inside the root folder. */
final class ArchiveBuilder {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    ArchiveBuilder() {
        this(ArchiveCopier.VERSION);
    }

    ArchiveBuilder(int version) {
        number(ArchiveCopier.MAGIC, 8).number(version, 4).folder("");
    }

    /** One record of every kind. */
    static byte[] sample() {
        return new ArchiveBuilder()
                .folder("folder")
                .file("file", 10_000, 5000, "data")
                .end()
                .symlink("link", "../outside")
                .hardLink("twin", "folder/file")
                .head('N', "fifo", 0x11a4)
                .number(0, 8)
                .deleted("old")
                .finish();
    }

    ArchiveBuilder folder(String name) {
        return head('F', name, 0x41ed).text("");
    }

    ArchiveBuilder file(String name, long size, long offset, String data) {
        head('R', name, 0x81a4).text("user.key").text("value").text("");
        return number(size, 8).number(offset, 8).text(data).number(size, 8).text("");
    }

    ArchiveBuilder symlink(String name, String target) {
        return head('S', name, 0xa1ff).text(target);
    }

    ArchiveBuilder hardLink(String name, String path) {
        return head('H', name, 0x81ff).text(path);
    }

    ArchiveBuilder deleted(String name) {
        return number('D', 1).text(name);
    }

    ArchiveBuilder question(int depth, int folder) {
        return number('?', 1).number(depth, 4).number(folder, 4);
    }

    ArchiveBuilder end() {
        return number('E', 1);
    }

    byte[] finish() {
        return end().bytes.toByteArray();
    }

    private ArchiveBuilder head(char tag, String name, int mode) {
        number(tag, 1).text(name).number(mode, 4).number(0, 8);
        return number(1, 8).number(2, 4).number(3, 8).number(4, 4);
    }

    private ArchiveBuilder text(String text) {
        number(text.length(), 4).bytes.writeBytes(text.getBytes(ISO_8859_1));
        return this;
    }

    private ArchiveBuilder number(long number, int length) {
        for (int i = length - 1; i >= 0; i--) {
            bytes.write((int) (number >> (8 * i)));
        }
        return this;
    }
}

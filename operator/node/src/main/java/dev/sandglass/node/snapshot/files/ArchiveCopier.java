package dev.sandglass.node.snapshot.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Set;

/**
 * Copies an archive that nobody vouches for, and checks it on the way, in constant memory.
 *
 * <p>The format is not tar, which has no plain way to say "deleted", and whose sparse files need their map in advance.
 * Numbers are big-endian, and names, targets, values and data follow their length, a u32.
 *
 * <pre>
 * archive    = "SGFILES\n" version:u32 folder         (the root, whose name is empty)
 * folder     = 'F' name attributes xattrs entry* 'E'
 * entry      = folder
 *            | 'R' name attributes xattrs size:u64 (offset:u64 data)*     (ends with offset = size)
 *            | 'S' name attributes target             (a symbolic link)
 *            | 'H' name attributes path               (a hard link to an earlier entry)
 *            | 'N' name attributes device:u64         (a FIFO or a device)
 *            | 'D' name                               (deleted)
 * attributes = mode:u32 uid:u32 gid:u32 atime mtime   (a time is seconds:i64 nanoseconds:u32)
 * xattrs     = (name value)* ""
 * </pre>
 *
 * <p>Between entries, a guest that is being captured may also ask about its image: {@code '?' depth:u32 folder:u32}.
 */
final class ArchiveCopier {
    static final long MAGIC = 0x534746494c45530aL;
    static final int VERSION = 1;
    static final int MAX_DEPTH = 2048;
    // The guest must read a hole to find it, with its processes halted.
    static final long MAX_HOLE_BYTES = 256L << 30;

    private static final int MAX_ENTRIES = 5_000_000;
    private static final int MAX_NAME = 255;
    private static final int MAX_TARGET = 4096;
    private static final int MAX_PATH = 65535;
    private static final int MAX_XATTR_BYTES = 65536;
    private static final int MAX_EXTENT = 1 << 20;

    private static final int TYPE_BITS = 0xf000;
    private static final Set<Integer> FOLDER = Set.of(0x4000);
    private static final Set<Integer> FILE = Set.of(0x8000);
    private static final Set<Integer> SYMLINK = Set.of(0xa000);
    private static final Set<Integer> NODE = Set.of(0x1000, 0x2000, 0x6000);
    private static final Set<Integer> LINKABLE = Set.of(0x8000, 0xa000, 0x1000, 0x2000, 0x6000);

    /** Answers a guest's question about its image. */
    interface Questions {
        void answer(int depth, int folder) throws IOException;
    }

    private final InputStream in;
    private final OutputStream out;
    private final long maxBytes;
    private final Questions questions;
    private final byte[] buffer = new byte[GuestHelper.BUFFER_BYTES];
    private int position;
    private int limit;
    private long copied;
    private long holeBytes;

    ArchiveCopier(InputStream in, OutputStream out, long maxBytes, Questions questions) {
        this.in = in;
        this.out = out;
        this.maxBytes = maxBytes;
        this.questions = questions;
    }

    static void copyStored(InputStream in, OutputStream out) throws IOException {
        new ArchiveCopier(in, out, Long.MAX_VALUE, (depth, folder) -> {
                    throw new ArchiveException("the archive is damaged: it holds a question");
                })
                .copy();
    }

    void copy() throws IOException {
        check(number(8) == MAGIC, "it is not a Sandglass file archive");
        long version = number(4);
        if (version != VERSION) {
            throw new ArchiveException("the archive has format version " + version + ", and this agent reads version "
                    + VERSION + "; restore it with the release of Sandglass that captured it");
        }
        check(number(1) == 'F' && number(4) == 0, "it does not begin with the root folder");
        attributes(FOLDER);
        xattrs();
        entries();
        check(position == limit && in.read() < 0, "something follows its end");
    }

    private void entries() throws IOException {
        for (int depth = 1, count = 0; depth > 0; ) {
            int tag = (int) read(1);
            if (tag == '?') {
                questions.answer((int) read(4), (int) read(4));
                continue;
            }
            write(tag, 1);
            if (tag == 'E') {
                depth--;
                continue;
            }
            if (++count > MAX_ENTRIES) {
                throw new ArchiveTooLargeException("more than " + MAX_ENTRIES + " files have changed", false);
            }
            check(depth <= MAX_DEPTH, "its folders are nested too deeply");
            entry(tag);
            depth += tag == 'F' ? 1 : 0;
        }
    }

    private void entry(int tag) throws IOException {
        checkName(text(MAX_NAME));
        switch (tag) {
            case 'F' -> {
                attributes(FOLDER);
                xattrs();
            }
            case 'R' -> {
                attributes(FILE);
                xattrs();
                content();
            }
            case 'S' -> {
                attributes(SYMLINK);
                check(!text(MAX_TARGET).isEmpty(), "a link has no target");
            }
            case 'H' -> {
                attributes(LINKABLE);
                for (String name : text(MAX_PATH).split("/", -1)) {
                    checkName(name);
                }
            }
            case 'N' -> {
                attributes(NODE);
                number(8);
            }
            default -> check(tag == 'D', "a record is of no known kind");
        }
    }

    private void checkName(String name) throws ArchiveException {
        check(
                !name.isEmpty() && !name.equals(".") && !name.equals("..") && !name.contains("/"),
                "a name is not that of a folder's entry");
    }

    private void attributes(Set<Integer> types) throws IOException {
        long mode = number(4);
        check(mode <= 0xffff && types.contains((int) mode & TYPE_BITS), "a mode does not fit its record");
        number(8); // uid and gid
        for (int time = 0; time < 2; time++) {
            number(8);
            check(number(4) < 1_000_000_000, "a time is out of range");
        }
    }

    private void xattrs() throws IOException {
        int nameBytes = 0;
        for (String name = text(MAX_NAME); !name.isEmpty(); name = text(MAX_NAME)) {
            nameBytes += name.length() + 1;
            check(nameBytes <= MAX_XATTR_BYTES, "a file has too many extended attributes");
            check(
                    name.startsWith("user.") || name.startsWith("trusted."),
                    "an extended attribute is neither user nor trusted");
            data(length(MAX_XATTR_BYTES));
        }
    }

    private void content() throws IOException {
        long size = number(8);
        check(size >= 0, "a size is out of range");
        // What neither limit has room for is refused before the guest has spent its time reading it.
        checkHoles(size - (maxBytes - copied));
        for (long end = 0; ; ) {
            long offset = number(8);
            int length = length(MAX_EXTENT);
            check(offset >= end && offset <= size && length <= size - offset, "an extent is out of place");
            checkHoles(offset - end);
            holeBytes += offset - end;
            if (offset == size) {
                return;
            }
            data(length);
            end = offset + length;
        }
    }

    private void checkHoles(long more) throws ArchiveTooLargeException {
        if (more > MAX_HOLE_BYTES - holeBytes) {
            throw new ArchiveTooLargeException(
                    "the changed files have more than " + (MAX_HOLE_BYTES >> 30)
                            + " GiB of holes and zeros; shorten the sparse files, or keep them on a volume",
                    false);
        }
    }

    private String text(int maxLength) throws IOException {
        byte[] bytes = new byte[length(maxLength)];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) number(1);
            check(bytes[i] != 0, "a name holds a zero byte");
        }
        return new String(bytes, ISO_8859_1);
    }

    private int length(int max) throws IOException {
        long length = number(4);
        check(length <= max, "a length is out of range");
        return (int) length;
    }

    private void data(int length) throws IOException {
        count(length);
        for (int left = length; left > 0; ) {
            fill();
            int part = Math.min(left, limit - position);
            out.write(buffer, position, part);
            position += part;
            left -= part;
        }
    }

    private long number(int bytes) throws IOException {
        long number = read(bytes);
        write(number, bytes);
        return number;
    }

    private long read(int bytes) throws IOException {
        long number = 0;
        for (int i = 0; i < bytes; i++) {
            fill();
            number = (number << 8) | (buffer[position++] & 0xff);
        }
        return number;
    }

    private void write(long number, int bytes) throws IOException {
        count(bytes);
        for (int i = bytes - 1; i >= 0; i--) {
            out.write((int) (number >> (8 * i)));
        }
    }

    // BufferedInputStream would ask a pipe's channel what is available, which fails as an illegal seek.
    private void fill() throws IOException {
        if (position == limit) {
            position = 0;
            limit = in.read(buffer);
            if (limit < 0) {
                throw new EOFException("the archive ends early, after " + copied + " bytes");
            }
        }
    }

    private void count(int bytes) throws ArchiveTooLargeException {
        copied += bytes;
        if (copied > maxBytes) {
            throw new ArchiveTooLargeException("the changed files take more than " + maxBytes + " bytes", true);
        }
    }

    private void check(boolean holds, String problem) throws ArchiveException {
        if (!holds) {
            throw new ArchiveException("the archive is damaged at byte " + copied + ": " + problem);
        }
    }
}

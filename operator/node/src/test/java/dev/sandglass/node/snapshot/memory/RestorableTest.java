package dev.sandglass.node.snapshot.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.sandglass.node.snapshot.memory.FakeStateFile.Pointer;
import dev.sandglass.node.snapshot.memory.FakeStateFile.Saved;
import dev.sandglass.node.snapshot.memory.statefile.StateFileException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What a saved kernel may hold, in the layouts of 2024 and of 2026. */
class RestorableTest {
    private static final int LISTENING = 10, ESTABLISHED = 1, CLOSED = 7;
    private static final Saved DATA = mount(10, "main", "/data/");

    @TempDir
    Path folder;

    private static Saved mount(long root, String container, String path) {
        return new Saved(
                root + 100,
                "gofer.filesystem",
                Map.of("root", root, "iopts.UniqueID.ContainerName", container, "iopts.UniqueID.Path", path));
    }

    private static Saved entry(long id, long parent, String name, String field, long value) {
        return new Saved(id, "gofer.dentry", Map.of("parent", parent, "name", name, field, value));
    }

    private static Saved socket(String type, String id, String address, Map<String, ?> others)
            throws UnknownHostException {
        byte[] bytes = InetAddress.getByName(address).getAddress();
        Map<String, Object> fields = new HashMap<>(others);
        fields.put(id + ".LocalAddress.length", bytes.length);
        for (int index = 0; index < bytes.length; index++) {
            fields.put(id + ".LocalAddress.addr." + index, bytes[index] & 255);
        }
        return new Saved(2, type, fields);
    }

    private static Saved tcp(String address, Map<String, ?> others) throws UnknownHostException {
        return socket("tcp.Endpoint", "TransportEndpointInfo.ID", address, others);
    }

    private static Saved udp(String address) throws UnknownHostException {
        return socket("network.Endpoint", "info.ID", address, Map.of("state.value", 2));
    }

    private static Saved stream(String container) {
        return new Saved(2, "host.inode", Map.of("restoreKey.ContainerName", container));
    }

    private static Saved task(long id, long parent, long origin) {
        return new Saved(id, "kernel.Task", Map.of("startTime.ns", 5, "taskNode.parent", parent, "Origin", origin));
    }

    private static List<Saved> restorable() throws UnknownHostException {
        return List.of(
                tcp("0.0.0.0", Map.of("state", LISTENING)),
                tcp("::1", Map.of("state", ESTABLISHED)),
                tcp("10.1.2.3", Map.of("state", CLOSED)),
                tcp("10.1.2.3", Map.of("state", ESTABLISHED, "terminateAtRestore", 1)),
                udp("224.0.0.251"),
                stream("main"),
                stream("__no_name_0"),
                new Saved(2, "host.inode", Map.of("restoreKey.ContainerName", "", "restorable", 0)),
                mount(20, "main", "/"),
                entry(21, 20, "bin", "impl", 1),
                DATA,
                entry(11, 10, "socket", "impl", 0),
                entry(12, 10, "pipe", "inode", 30),
                new Saved(30, "gofer.inode", Map.of("impl", 0)),
                entry(13, 10, "way", "impl", 1),
                mount(40, "main", "/data/way/inner"));
    }

    static Stream<Arguments> unrestorable() throws UnknownHostException {
        return Stream.of(
                Arguments.of(
                        tcp("10.1.2.3", Map.of("state", LISTENING, "terminateAtRestore", 0)),
                        "TCP socket uses the pod's address 10.1.2.3"),
                Arguments.of(tcp("fd00::1", Map.of("state", ESTABLISHED)), "address fd00:"),
                Arguments.of(udp("10.1.2.3"), "datagram socket"),
                Arguments.of(stream(""), "exec session"),
                Arguments.of(mount(50, "init", "/"), "container init, which has ended"),
                Arguments.of(entry(14, 10, "log", "impl", 1), "main has /data/log in use"),
                Arguments.of(entry(14, 10, "wa", "inode", 31), "main has /data/wa in use"),
                Arguments.of(entry(14, 13, "deep", "impl", 1), "main has /data/way/deep in use"));
    }

    private Path save(byte[] objects) throws IOException {
        return Files.write(folder.resolve("checkpoint.img"), FakeStateFile.file(objects, 0));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("unrestorable")
    void oneSuchStructSpoilsAKernelThatWasRestorable(Saved spoiler, String cause) throws IOException {
        List<Saved> structs = new ArrayList<>(restorable());
        save(FakeStateFile.objects(structs));
        Checkpoint.requireRestorable(folder, Set.of("main"));

        structs.add(0, spoiler);
        save(FakeStateFile.objects(structs));

        assertThatThrownBy(() -> Checkpoint.requireRestorable(folder, Set.of("main")))
                .isInstanceOf(NotRestorableException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void refusalNamesTheProcessThatHoldsTheFileAndNeitherItsThreadsNorOtherUsersOfTheVolume() throws IOException {
        save(FakeStateFile.objects(List.of(
                DATA,
                new Saved(14, "gofer.dentry", Map.of("parent", new Pointer(10), "name", "logs", "impl", 1)),
                new Saved(15, "gofer.dentry", Map.of("parent", new Pointer(14), "name", "today", "impl", 1)),
                new Saved(10, "gofer.dentry", Map.of("children", new Pointer(14))),
                new Saved(16, "gofer.regularFileFD", Map.of("vfsfd.vd.dentry", new Pointer(15))),
                new Saved(17, "kernel.FDTable", Map.of("descriptorTable", new Pointer(16))),
                new Saved(18, "kernel.FSContext", Map.of("cwd", new Pointer(10))),
                named(20, "worker", 9, "fdTable", 17),
                named(21, "java\n", 5, "fdTable", 17),
                named(22, "sh", 1, "fsContext", 18))));

        NotRestorableException refusal = catchThrowableOfType(
                NotRestorableException.class, () -> Checkpoint.requireRestorable(folder, Set.of("main")));

        assertThat(Checkpoint.withProcesses(folder, refusal)).hasMessageContaining("on a volume (the process java?)");
    }

    private static Saved named(long id, String name, long start, String field, long held) {
        return new Saved(
                id, "kernel.Task", Map.of("image.Name", name, "startTime.ns", start, field, new Pointer(held)));
    }

    @Test
    void daemonsAndTheirChildrenOutliveARestoreAndOpenSessionsDoNot(@TempDir Path elsewhere) throws IOException {
        save(FakeStateFile.objects(List.of(task(2, 0, 0), task(4, 3, 1), task(3, 2, 1), task(5, 0, 1), task(6, 5, 1))));
        Path retimed = elsewhere.resolve("retimed");

        Checkpoint.retime(folder, retimed, 0, "copy");

        assertThat(retimed.resolve("checkpoint.img"))
                .hasBinaryContent(FakeStateFile.file(
                        FakeStateFile.objects(
                                List.of(task(2, 0, 0), task(4, 3, 0), task(3, 2, 0), task(5, 0, 1), task(6, 5, 1))),
                        0));
    }

    @Test
    @Timeout(300)
    void mutatedKernelIsAcceptedOrRefusedWithACause() throws IOException {
        byte[] good = FakeStateFile.objects(restorable());
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 2000; round++) {
            byte[] objects = good.clone();
            objects[random.nextInt(objects.length)] = (byte) random.nextInt(random.nextBoolean() ? 256 : 32);
            save(objects);
            try {
                Checkpoint.requireRestorable(folder, Set.of("main"));
            } catch (StateFileException | NotRestorableException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(200, 1990);
    }
}

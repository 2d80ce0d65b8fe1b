package dev.sandglass.node;

import dev.sandglass.node.engine.EngineSource;
import dev.sandglass.node.engine.Rebuilder;
import dev.sandglass.node.install.NodeFolders;
import dev.sandglass.node.process.Host;
import dev.sandglass.node.selftest.RuntimeTester;
import dev.sandglass.node.snapshot.store.Size;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how the agent sets its node up. */
final class NodeOptions {
    @Option(names = "--node-name", required = true, description = "The name of this node's Node object.")
    String name = "";

    @Option(names = "--platform", description = "gVisor's platform: systrap or ptrace.")
    private String platform = "systrap";

    @Option(names = "--runsc", description = "auto (the node's, else the image's), image, or a path on the node.")
    private String runsc = "auto";

    @Option(names = "--image-runsc", description = "Where the image has its runsc.")
    private Path imageRunsc = Path.of("/opt/sandglass/runsc/runsc");

    @Option(names = "--containerd-config", description = "containerd's configuration file, if it is in no usual place.")
    @Nullable
    Path containerdConfig;

    @Option(
            names = "--data-dir",
            description = "The folder for programs, engines and snapshots, on the node and in the pod.")
    private Path dataDir = Path.of("/var/lib/sandglass");

    @Option(
            names = "--sandbox-nodes",
            description = "A label by which the RuntimeClass selects nodes. Such a node is tainted while it refuses.")
    Map<String, String> sandboxNodes = new HashMap<>();

    @Option(
            names = "--memory-loan",
            description = "How far a pod may pass its limit while its largest process is killed.")
    private String memoryLoan = "1Gi";

    @Option(names = "--uninstall", description = "Undo all changes to the node, once it holds no sandbox or snapshot.")
    boolean uninstall;

    long memoryLoanBytes() {
        return Size.parse("agent.memoryLoan", memoryLoan).bytes();
    }

    NodeFolders folders() {
        return new NodeFolders(dataDir, Path.of("/run/sandglass"));
    }

    /** The one that new sandboxes get, and the image's. A runsc on the node that the administrator has passed over is not. */
    List<Rebuilder.Gvisor> trustedGvisors(Host node) {
        return Stream.of(runsc, "image")
                .<Rebuilder.Gvisor>map(choice -> () -> EngineSource.choose(choice, node, imageRunsc))
                .toList();
    }

    RuntimeTester.Choices runtime() {
        return new RuntimeTester.Choices(runsc, imageRunsc, platform);
    }
}

package dev.sandglass.e2e.client;

import dev.sandglass.client.SandboxRequest;
import dev.sandglass.devtool.image.Images;
import dev.sandglass.devtool.tools.Tools;
import dev.sandglass.e2e.harness.TestCluster;
import java.io.IOException;

/** Debian with real software, for the client. */
final class WorkbenchImage {
    private WorkbenchImage() {}

    /** Loads the image into the nodes first. */
    static SandboxRequest request(TestCluster cluster) throws IOException {
        try (Images images = new Images(cluster.project(), Tools.ofUser())) {
            cluster.load(images.workbench(Images.WORKBENCH));
        }
        return SandboxRequest.fromImage(Images.WORKBENCH);
    }
}

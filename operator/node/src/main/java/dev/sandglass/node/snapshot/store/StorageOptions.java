package dev.sandglass.node.snapshot.store;

import dev.sandglass.node.snapshot.bucket.BucketAccessOptions;
import dev.sandglass.node.snapshot.bucket.BucketAddress;
import dev.sandglass.node.snapshot.bucket.EngineTrust;
import dev.sandglass.node.snapshot.data.SnapshotId;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The agent's flags for storage. Messages name the Helm values that the chart makes them from. */
public final class StorageOptions {
    @Option(names = "--snapshot-max-size", description = "The most that one snapshot may take.")
    private String maxSize = "8Gi";

    @Option(names = "--snapshot-max-size-per-namespace", description = "The most for a namespace's snapshots.")
    private String maxSizePerNamespace = "32Gi";

    @Option(names = "--snapshot-disk-reserve", description = "The free space that snapshots leave on the disk.")
    private String diskReserve = "2Gi";

    @Option(names = "--bucket", description = "An S3 bucket for snapshots.")
    private String bucket = "";

    @Option(names = "--bucket-endpoint", description = "The URL of the bucket's server.")
    private String endpoint = "";

    @Option(names = "--bucket-region", description = "The region that requests are signed for.")
    private String region = "us-east-1";

    @Option(names = "--bucket-prefix", description = "The folder in the bucket.")
    private String prefix = "sandglass";

    @Option(names = "--bucket-path-style", arity = "1", description = "Name the bucket in the path, not in the host.")
    private boolean pathStyle = true;

    @Option(
            names = "--bucket-fetch-engines",
            description = "Which of the bucket's engines to run: trusted, true or false.")
    private String fetchEngines = "trusted";

    @Option(names = "--bucket-trusted-engine", description = "The digest of an engine to trust; repeat it for more.")
    private List<String> trustedEngines = new ArrayList<>();

    @Mixin
    BucketAccessOptions access = new BucketAccessOptions();

    private final Map<String, String> environment;

    public StorageOptions() {
        this(System.getenv());
    }

    public StorageOptions(Map<String, String> environment) {
        this.environment = environment;
    }

    public boolean namesBucket() {
        return !bucket.isEmpty();
    }

    EngineTrust engineTrust() throws IOException {
        return EngineTrust.parse(fetchEngines, trustedEngines);
    }

    Limits limits() {
        return new Limits(
                Size.parse("snapshots.maxSize", maxSize),
                Size.parse("snapshots.maxSizePerNamespace", maxSizePerNamespace),
                Size.parse("snapshots.diskReserve", diskReserve));
    }

    Optional<BucketAddress> bucket(String clusterId) throws IOException {
        if (!namesBucket()) {
            return Optional.empty();
        }
        URI server = BucketAccessOptions.serverUrl("endpoint", endpoint);
        if (!SnapshotId.isPlainName(clusterId)) {
            throw new IllegalArgumentException("\"" + clusterId + "\" is not the id of a cluster");
        }
        String root = Stream.of((prefix + "/" + clusterId).split("/", -1))
                .filter(step -> !step.isEmpty())
                .collect(Collectors.joining("/", "", "/"));
        return Optional.of(new BucketAddress(
                server, region, bucket, root, pathStyle, access.identity(environment), access.route()));
    }
}

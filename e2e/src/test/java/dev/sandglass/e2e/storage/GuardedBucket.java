package dev.sandglass.e2e.storage;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.e2e.harness.TestBucket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A bucket's server that also speaks HTTPS under a private authority, and gives sessions for the agents' tokens.
 *
 * @param endpoint the URL for HTTPS. Its certificate is for 127.0.0.1 alone
 */
record GuardedBucket(String endpoint, Path ca) {
    static final String WRITER = "arn:aws:iam::role/writer";
    static final String READER = "arn:aws:iam::role/reader";
    static final String ISSUER = "https://kubernetes.default.svc";
    static final String AUDIENCE = "sts.amazonaws.com";
    static final String SUBJECT = "system:serviceaccount:sandglass-system:sandglass-agent";

    /** @param signers the JSON Web Key Set whose tokens it believes */
    static GuardedBucket of(TestBucket bucket, Path folder, String signers) throws IOException {
        certify(folder, "ca").output();
        certify(folder, "server")
                .with("-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1")
                .with("-addext", "basicConstraints=CA:FALSE")
                .output();
        Map<String, String> values = Map.of(
                "issuer", ISSUER, "audience", AUDIENCE, "subject", SUBJECT, "signers", bucket.innerUrl("signers"));
        Files.writeString(folder.resolve("iam.json"), Disk.resource(GuardedBucket.class, "iam.json", values));
        bucket.restartWith(List.of(
                "-s3.iam.config=" + folder.resolve("iam.json"),
                "-s3.port.https=" + bucket.sparePort(),
                "-s3.cert.file=" + folder.resolve("server.crt"),
                "-s3.key.file=" + folder.resolve("server.key")));
        bucket.put("signers", signers);
        return new GuardedBucket("https://" + bucket.address() + ":" + bucket.sparePort(), folder.resolve("ca.crt"));
    }

    private static Command certify(Path folder, String name) {
        return Command.of("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1")
                .with("-nodes", "-subj", "/CN=" + name, "-keyout", name + ".key", "-out", name + ".crt")
                .in(folder);
    }
}

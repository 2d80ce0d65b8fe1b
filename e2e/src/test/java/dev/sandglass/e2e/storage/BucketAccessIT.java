package dev.sandglass.e2e.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.e2e.docs.Example;
import dev.sandglass.e2e.docs.From;
import dev.sandglass.e2e.harness.TestBucket;
import dev.sandglass.node.io.Causes;
import dev.sandglass.node.snapshot.bucket.Bucket;
import dev.sandglass.node.snapshot.bucket.BucketAddress;
import dev.sandglass.node.snapshot.bucket.Identity;
import dev.sandglass.node.snapshot.bucket.Route;
import dev.sandglass.node.snapshot.data.SnapshotId;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions, roles, a private authority and a proxy, against a real server that checks them, without a cluster. */
class BucketAccessIT {
    private static final SnapshotId ONE = new SnapshotId("team", "one", "uid-1");
    private static final SnapshotId TWO = new SnapshotId("team", "two", "uid-2");
    private static TestBucket bucket;
    private static GuardedBucket guarded;
    private static TokenIssuer issuer;

    @TempDir
    Path folder;

    private StoreCluster cluster;
    private Path token;

    @BeforeAll
    static void startServer(@TempDir Path folder) throws IOException, GeneralSecurityException {
        issuer = new TokenIssuer();
        bucket = TestBucket.onLoopback();
        guarded = GuardedBucket.of(bucket, folder, issuer.keySet());
    }

    @AfterAll
    static void stopServer() throws IOException {
        bucket.close();
    }

    @BeforeEach
    void openCluster() throws IOException, GeneralSecurityException {
        cluster = new StoreCluster(bucket.endpoint(), folder);
        token = Files.writeString(folder.resolve("token"), issuer.tokenFor(GuardedBucket.SUBJECT));
    }

    @AfterEach
    void closeCluster() {
        cluster.close();
    }

    @Test
    void sessionInTheSecretIsUsedAndReplacedWithoutARestart() throws IOException {
        Path secret = folder.resolve("secret");
        writeSession(secret, GuardedBucket.READER);
        StoreNode node = cluster.newNode("--bucket-credentials=" + secret);
        assertThat(node.store().find(ONE)).isEmpty();
        assertThatThrownBy(() -> node.capture(ONE, "abcd")).hasMessageContaining("403 AccessDenied");

        writeSession(secret, GuardedBucket.WRITER);

        assertArrives(node);
    }

    private void writeSession(Path secret, String role) throws IOException {
        String answer = Command.of("curl", "--fail-with-body", "--silent", "--noproxy", "*", bucket.endpoint())
                .with("--data", "Action=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleSessionName=test")
                .with("--data-urlencode", "RoleArn=" + role, "--data-urlencode", "WebIdentityToken@" + token)
                .output();
        for (var file : Map.of(
                        "AWS_ACCESS_KEY_ID", "AccessKeyId",
                        "AWS_SECRET_ACCESS_KEY", "SecretAccessKey",
                        "AWS_SESSION_TOKEN", "SessionToken")
                .entrySet()) {
            var value = Pattern.compile("<" + file.getValue() + ">([^<]+)").matcher(answer);
            assertThat(value.find()).as(answer).isTrue();
            Disk.write(secret.resolve(file.getKey()), value.group(1) + "\n");
        }
    }

    @Test
    void refusedTokenNamesTheRoleAndTheNextTokenIsRead() throws IOException, GeneralSecurityException {
        String stranger = issuer.tokenFor("system:serviceaccount:default:default");
        Files.writeString(token, stranger);
        StoreNode node = cluster.newNode(asWriterAt(bucket.endpoint()));
        assertThatThrownBy(() -> node.store().find(ONE))
                .isExactlyInstanceOf(IOException.class)
                .hasMessageContainingAll("cannot assume " + GuardedBucket.WRITER, "403 AccessDenied")
                .hasMessageNotContaining(stranger);

        Files.writeString(token, issuer.tokenFor(GuardedBucket.SUBJECT));

        assertArrives(node);
    }

    @Test
    void privateAuthorityIsTrustedOnlyIfGivenAndOnlyForItsHost() throws IOException {
        String ca = "--bucket-ca=" + guarded.ca();
        StoreNode without = cluster.newNode("--bucket-endpoint=" + guarded.endpoint());
        StoreNode misnamed =
                cluster.newNode("--bucket-endpoint=" + guarded.endpoint().replace("127.0.0.1", "localhost"), ca);

        assertThatThrownBy(() -> without.store().find(ONE)).hasMessageContaining("snapshots.bucket.caConfigMap");
        assertThatThrownBy(() -> misnamed.store().find(ONE)).hasMessageContainingAll("localhost", "match");
        assertArrives(cluster.newNode(asWriterAt(guarded.endpoint(), ca)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void bucketAndTokenServiceAreReachedThroughTheProxyWithItsPassword(boolean tls) throws IOException {
        try (var proxy = new TestProxy("127.0.0.1", 0, tls ? guarded.endpoint() : bucket.endpoint())) {
            Disk.write(folder.resolve("proxy/username"), TestProxy.USER + "\n");
            // Asked directly, the proxy answers 407. So only what goes through it as a proxy arrives.
            String[] flags = asWriterAt(
                    tls ? proxy.url().replace("http:", "https:") : proxy.url(),
                    "--bucket-ca=" + guarded.ca(),
                    "--bucket-proxy=" + proxy.url(),
                    "--bucket-proxy-credentials=" + folder.resolve("proxy"));
            Disk.write(folder.resolve("proxy/password"), "guess");
            StoreNode refused = cluster.newNode(flags);
            Disk.write(folder.resolve("proxy/password"), TestProxy.PASSWORD + "\n");

            assertThatThrownBy(() -> refused.store().find(ONE))
                    .hasMessageContainingAll("through the proxy " + proxy.url(), "407 Proxy Authentication Required")
                    .hasMessageNotContaining("guess");
            assertArrives(cluster.newNode(flags));
            assertThat(proxy.requests()).isNotEmpty().allMatch(line -> line.startsWith("CONNECT") == tls);
        }
    }

    @Test
    void refusalOfAnyRequestKeepsTheServersCodeAndMessageInAStatus() throws IOException {
        String key = "k".repeat(200) + "/" + "e".repeat(200) + "/" + "y".repeat(200);
        Path small = Files.write(folder.resolve("small"), new byte[10]);
        Path large = Files.write(folder.resolve("large"), new byte[30 << 20]);
        var reader = new Identity.Role(GuardedBucket.READER, token, URI.create(bucket.endpoint()));
        try (Bucket readOnly = open(reader);
                Bucket unknown = open(new Identity.Key("nobody", "secret", ""))) {
            for (Path file : List.of(small, large)) {
                assertThatThrownBy(() -> readOnly.put(key, file))
                        .extracting(failure -> Causes.shortened(failure.getMessage()))
                        .asString()
                        .contains("cannot write in bucket snapshots", "403 AccessDenied: Access Denied");
            }
            assertThatThrownBy(() -> unknown.get(key, (size, in) -> size))
                    .hasMessageContainingAll("403 InvalidAccessKeyId: ", "does not exist");
            assertThatThrownBy(() -> unknown.sizes(key)).hasMessageContaining("403 InvalidAccessKeyId: ");
        }
    }

    private Bucket open(Identity identity) {
        return new Bucket(new BucketAddress(
                URI.create(bucket.endpoint()),
                "us-east-1",
                TestBucket.NAME,
                cluster.root(),
                true,
                identity,
                new Route(List.of(), null)));
    }

    /** Its days cannot pass in a test. */
    @Test
    void serverTakesTheLifecycleRuleAndItCoversTheSnapshots(
            @From(page = "docs/storage.md", with = "NoncurrentDays") Example rules) throws IOException {
        JsonNode rule = new ObjectMapper().readTree(rules.text()).at("/Rules/0");

        String stored =
                bucket.setLifecycle("<LifecycleConfiguration>" + xml("Rule", rule) + "</LifecycleConfiguration>");

        assertThat(stored).contains("NoncurrentDays>1<", "ExpiredObjectDeleteMarker>true<", "DaysAfterInitiation>1<");
        cluster.newNode().capture(TWO, "abcd");
        assertThat(bucket.objects(rule.at("/Filter/Prefix").textValue())).anyMatch(key -> key.contains("/two/"));
    }

    private static String xml(String name, JsonNode value) {
        String content = value.propertyStream()
                .map(field -> xml(field.getKey(), field.getValue()))
                .collect(Collectors.joining());
        return "<%s>%s</%1$s>".formatted(name, value.asText() + content);
    }

    private String[] asWriterAt(String endpoint, String... more) {
        return Stream.concat(
                        Stream.of(
                                "--bucket-endpoint=" + endpoint,
                                "--bucket-sts-endpoint=" + endpoint,
                                "--bucket-role-arn=" + GuardedBucket.WRITER,
                                "--bucket-token-file=" + token),
                        Stream.of(more))
                .toArray(String[]::new);
    }

    private void assertArrives(StoreNode source) throws IOException {
        String digest = source.capture(ONE, "abcd").digest();
        try (var opened = cluster.newNode().store().open(ONE, digest)) {
            assertThat(opened.folder().resolve("pages.img")).hasContent("abcd");
        }
    }
}

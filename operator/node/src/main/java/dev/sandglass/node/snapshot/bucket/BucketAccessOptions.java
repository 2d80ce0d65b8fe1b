package dev.sandglass.node.snapshot.bucket;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The agent's flags for who it is to the bucket, and for the way there. */
public final class BucketAccessOptions {
    private static final Pattern SERVER = Pattern.compile("https?://[^/@?#\\s]+(/[^?#\\s]*)?");
    private static final Pattern PROXY = Pattern.compile("https?://[^/@?#\\s]+:\\d{1,5}/?");

    @Option(
            names = "--bucket-credentials",
            description = "A folder with the files AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and perhaps"
                    + " AWS_SESSION_TOKEN. Without it or a role, the variables of those names count.")
    private @Nullable Path credentials;

    @Option(names = "--bucket-role-arn", description = "A role to assume with a web identity token.")
    private String roleArn = "";

    @Option(names = "--bucket-token-file", description = "The file with that token.")
    private @Nullable Path tokenFile;

    @Option(names = "--bucket-sts-endpoint", description = "The URL of the service that takes that token.")
    private String stsEndpoint = "";

    @Option(names = "--bucket-ca", description = "A PEM file with further certificate authorities.")
    private @Nullable Path ca;

    @Option(names = "--bucket-proxy", description = "The URL of an HTTP proxy.")
    private String proxy = "";

    @Option(names = "--bucket-proxy-credentials", description = "A folder with the files username and password.")
    private @Nullable Path proxyCredentials;

    public static URI serverUrl(String name, String value) {
        if (!SERVER.matcher(value).matches()) {
            throw new IllegalArgumentException("snapshots.bucket.%s \"%s\" is not a server's URL; write one such as %s"
                    .formatted(name, value, "https://s3.example.com"));
        }
        return URI.create(value);
    }

    public Identity identity(Map<String, String> environment) throws IOException {
        if (!roleArn.isEmpty()) {
            if (credentials != null || tokenFile == null) {
                throw new IllegalArgumentException(
                        "--bucket-role-arn needs --bucket-token-file, and excludes --bucket-credentials");
            }
            return new Identity.Role(roleArn, tokenFile, serverUrl("webIdentity.stsEndpoint", stsEndpoint));
        }
        if (credentials == null) {
            return Identity.Key.of(environment);
        }
        Identity.KeyFolder folder = new Identity.KeyFolder(credentials);
        // So that a wrong Secret shows at the roll-out, and not at the first capture.
        folder.read();
        return folder;
    }

    public Route route() throws IOException {
        return new Route(ca == null ? List.of() : authoritiesIn(ca), proxy.isEmpty() ? null : proxy());
    }

    private static List<Certificate> authoritiesIn(Path file) throws IOException {
        String refusal = "ca.crt of snapshots.bucket.caConfigMap must hold certificates in PEM form";
        try (InputStream in = Files.newInputStream(file)) {
            List<Certificate> authorities =
                    List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(in));
            if (authorities.isEmpty()) {
                throw new IllegalArgumentException(refusal + ", and is empty");
            }
            return authorities;
        } catch (CertificateException e) {
            throw new IllegalArgumentException(refusal + ": " + e.getMessage(), e);
        }
    }

    private Route.Proxy proxy() throws IOException {
        // The SDK goes past a proxy in whose URL it finds no host or port. The value may hold a password.
        if (!PROXY.matcher(proxy).matches() || URI.create(proxy).getPort() <= 0) {
            throw new IllegalArgumentException("snapshots.bucket.proxy.url must have a host and a port only, such as"
                    + " http://proxy.example.com:3128; a password goes into snapshots.bucket.proxy.credentialsSecret");
        }
        URI url = URI.create(proxy.replaceAll("/$", ""));
        return proxyCredentials == null
                ? new Route.Proxy(url, "", "")
                : new Route.Proxy(
                        url,
                        lineIn(proxyCredentials.resolve("username")),
                        lineIn(proxyCredentials.resolve("password")));
    }

    private static String lineIn(Path file) throws IOException {
        return Files.readString(file).lines().findFirst().orElse("");
    }
}

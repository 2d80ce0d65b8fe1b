package dev.sandglass.node.snapshot.bucket;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleWithWebIdentityCredentialsProvider;
import software.amazon.awssdk.services.sts.model.AssumeRoleWithWebIdentityRequest;

/** Sets up the SDK. Everything is given, so that it never searches files or a cloud's metadata service for it. */
final class Clients {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(60);
    /** Ends a write to a server that has stopped reading, which no socket timeout does. */
    private static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(5);

    private Clients() {}

    /** The JDK's own client drops the answer to a refused upload, and gives a proxy no password for a tunnel. */
    static SdkHttpClient http(Route route) {
        Route.Proxy proxy = route.proxy();
        return proxy == null || proxy.user().isEmpty()
                ? http(route, false)
                : new ProxyLogin(proxy, http(route, true), http(route, false));
    }

    private static SdkHttpClient http(Route route, boolean withPassword) {
        Apache5HttpClient.Builder http = Apache5HttpClient.builder()
                .proxyConfiguration(proxy(route.proxy(), withPassword))
                .connectionTimeout(CONNECT_TIMEOUT)
                .socketTimeout(READ_TIMEOUT);
        if (!route.authorities().isEmpty()) {
            http.tlsTrustManagersProvider(() -> alsoTrusting(route.authorities()));
        }
        return http.build();
    }

    private static ProxyConfiguration proxy(Route.@Nullable Proxy proxy, boolean withPassword) {
        ProxyConfiguration.Builder settings =
                ProxyConfiguration.builder().useSystemPropertyValues(false).useEnvironmentVariableValues(false);
        if (proxy != null) {
            settings.endpoint(proxy.url());
            if (withPassword) {
                settings.username(proxy.user()).password(proxy.password());
            }
        }
        return settings.build();
    }

    private static TrustManager[] alsoTrusting(List<Certificate> authorities) {
        try {
            List<Certificate> all = new ArrayList<>(authorities);
            all.addAll(List.of(((X509TrustManager) trusting(null)[0]).getAcceptedIssuers()));
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate authority : all) {
                store.setCertificateEntry(String.valueOf(store.size()), authority);
            }
            return trusting(store);
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("cannot set up TLS for the bucket", e);
        }
    }

    private static TrustManager[] trusting(@Nullable KeyStore store) throws GeneralSecurityException {
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
    }

    static S3Client s3(BucketAddress address, SdkHttpClient http) {
        return aimed(S3Client.builder(), address.endpoint(), address.region())
                .httpClient(http)
                .credentialsProvider(credentials(address, http))
                .forcePathStyle(address.pathStyle())
                // Many servers other than Amazon's know neither trailing checksums nor signed chunks.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(settings -> settings.chunkedEncodingEnabled(false))
                .build();
    }

    private static <B extends AwsClientBuilder<B, ?>> B aimed(B client, URI endpoint, String region) {
        return client.endpointOverride(endpoint)
                .region(Region.of(region))
                .defaultsMode(DefaultsMode.STANDARD)
                .overrideConfiguration(settings -> settings.defaultProfileFile(
                                ProfileFile.aggregator().build())
                        .apiCallAttemptTimeout(REQUEST_TIMEOUT));
    }

    private static AwsCredentialsProvider credentials(BucketAddress address, SdkHttpClient http) {
        if (address.identity() instanceof Identity.Role role) {
            return assuming(role, address.region(), http);
        }
        if (address.identity() instanceof Identity.KeyFolder folder) {
            return () -> {
                try {
                    return credentials(folder.read());
                } catch (IOException e) {
                    throw SdkClientException.create(RequestErrors.describe(e), e);
                }
            };
        }
        return StaticCredentialsProvider.create(credentials((Identity.Key) address.identity()));
    }

    private static AwsCredentials credentials(Identity.Key key) {
        return key.sessionToken().isEmpty()
                ? AwsBasicCredentials.create(key.id(), key.secret())
                : AwsSessionCredentials.create(key.id(), key.secret(), key.sessionToken());
    }

    private static AwsCredentialsProvider assuming(Identity.Role role, String region, SdkHttpClient http) {
        AwsCredentialsProvider sessions = StsAssumeRoleWithWebIdentityCredentialsProvider.builder()
                .stsClient(aimed(StsClient.builder(), role.stsEndpoint(), region)
                        .httpClient(http)
                        .credentialsProvider(AnonymousCredentialsProvider.create())
                        .build())
                .refreshRequest(() -> sessionRequest(role))
                .build();
        return () -> {
            try {
                return sessions.resolveCredentials();
            } catch (SdkException e) {
                throw SdkClientException.create("cannot assume %s at %s: %s"
                        .formatted(role.arn(), role.stsEndpoint(), RequestErrors.describe(e)));
            }
        };
    }

    /** The kubelet replaces the token before it expires, so each session reads it anew. */
    private static AssumeRoleWithWebIdentityRequest sessionRequest(Identity.Role role) {
        try {
            return AssumeRoleWithWebIdentityRequest.builder()
                    .roleArn(role.arn())
                    .roleSessionName("sandglass-agent")
                    .webIdentityToken(Files.readString(role.tokenFile()).strip())
                    .build();
        } catch (IOException e) {
            throw SdkClientException.create(RequestErrors.describe(e), e);
        }
    }
}

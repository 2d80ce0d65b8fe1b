package dev.sandglass.node.bucket;

import dev.sandglass.node.host.Causes;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.NoSuchUploadException;

/** This cluster's part of an S3 bucket. Keys are relative to it, and contents are streamed. */
public final class Bucket implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Bucket.class);
    private static final long PART_BYTES = 32L << 20;
    private static final int MAX_PARTS = 10_000;
    private static final String BINARY = "application/octet-stream";
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(60);
    /** Ends a write to a server that has stopped reading, which no socket timeout does. */
    private static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(5);

    public record Item(String key, long size, Instant written) {}

    public interface Reader<T> {
        T read(long size, InputStream content) throws IOException;
    }

    private final BucketAddress address;
    private final S3Client client;

    /** Everything is given, so that the SDK never searches files or a cloud's metadata service for it. */
    public Bucket(BucketAddress address) {
        this.address = address;
        this.client = S3Client.builder()
                .endpointOverride(address.endpoint())
                .region(Region.of(address.region()))
                .credentialsProvider(StaticCredentialsProvider.create(
                        AwsBasicCredentials.create(address.accessKey(), address.secretKey())))
                .defaultsMode(DefaultsMode.STANDARD)
                .overrideConfiguration(settings -> settings.defaultProfileFile(
                                ProfileFile.aggregator().build())
                        .apiCallAttemptTimeout(REQUEST_TIMEOUT))
                .forcePathStyle(address.pathStyle())
                // Many servers other than Amazon's know neither trailing checksums nor signed chunks.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(settings -> settings.chunkedEncodingEnabled(false))
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .proxyConfiguration(proxy -> proxy.useEnvironmentVariablesValues(false))
                        .connectionTimeout(CONNECT_TIMEOUT)
                        .socketTimeout(READ_TIMEOUT))
                .build();
    }

    public void put(String key, byte[] content) throws IOException {
        send("write " + key, () -> put(key, RequestBody.fromBytes(content)));
    }

    public void put(String key, Path path) throws IOException {
        try (FileChannel file = FileChannel.open(path)) {
            long size = file.size();
            send("write " + key, () -> {
                if (size <= PART_BYTES) {
                    put(key, slice(file, 0, size));
                } else {
                    putInParts(address.root() + key, file, size);
                }
            });
        }
    }

    private void put(String key, RequestBody body) {
        client.putObject(request -> request.bucket(address.name()).key(address.root() + key), body);
    }

    /** The parts of an upload that fails stay until {@link #deleteAll}. */
    private void putInParts(String fullKey, FileChannel file, long size) {
        String upload = client.createMultipartUpload(
                        request -> request.bucket(address.name()).key(fullKey))
                .uploadId();
        long partSize = Math.max(PART_BYTES, size / MAX_PARTS + 1);
        List<CompletedPart> parts = new ArrayList<>();
        for (long start = 0; start < size; start += partSize) {
            int number = parts.size() + 1;
            String tag = client.uploadPart(
                            request -> request.bucket(address.name())
                                    .key(fullKey)
                                    .uploadId(upload)
                                    .partNumber(number),
                            slice(file, start, Math.min(partSize, size - start)))
                    .eTag();
            parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
        }
        client.completeMultipartUpload(request -> request.bucket(address.name())
                .key(fullKey)
                .uploadId(upload)
                .multipartUpload(whole -> whole.parts(parts)));
    }

    /** The SDK opens it anew for the signature and for each try, so it need not buffer it. */
    private static RequestBody slice(FileChannel file, long start, long length) {
        return RequestBody.fromContentProvider(() -> new ExactStream(readerAt(file, start), length), length, BINARY);
    }

    private static InputStream readerAt(FileChannel file, long start) {
        try {
            return Channels.newInputStream(file.position(start));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Empty if the bucket answers that there is no such object. */
    public <T> Optional<T> get(String key, Reader<T> reader) throws IOException {
        try (ResponseInputStream<GetObjectResponse> content =
                client.getObject(request -> request.bucket(address.name()).key(address.root() + key))) {
            Long size = content.response().contentLength();
            if (size == null) {
                throw new IOException(address + " sent " + key + " without its length");
            }
            return Optional.of(reader.read(size, new ExactStream(content, size)));
        } catch (NoSuchKeyException e) {
            return Optional.empty();
        } catch (SdkException | UncheckedIOException e) {
            throw failure("read " + key, e);
        }
    }

    public void list(String prefix, Consumer<Item> visitor) throws IOException {
        send(
                "list " + prefix,
                () -> client.listObjectsV2Paginator(
                                request -> request.bucket(address.name()).prefix(address.root() + prefix))
                        .contents()
                        .forEach(object -> {
                            // Some servers list folders too.
                            if (!object.key().endsWith("/")) {
                                visitor.accept(new Item(relative(object.key()), object.size(), object.lastModified()));
                            }
                        }));
    }

    /** The size of each object, by the rest of its key. */
    public Map<String, Long> sizes(String prefix) throws IOException {
        Map<String, Long> sizes = new TreeMap<>();
        list(prefix, item -> sizes.put(item.key().substring(prefix.length()), item.size()));
        return sizes;
    }

    /** Lists the multipart uploads that have not been completed. One without a date counts as new. */
    public void listUnfinished(String prefix, Consumer<Item> visitor) throws IOException {
        for (MultipartUpload upload : unfinished(prefix)) {
            visitor.accept(
                    new Item(relative(upload.key()), 0, Objects.requireNonNullElse(upload.initiated(), Instant.MAX)));
        }
    }

    private List<MultipartUpload> unfinished(String prefix) throws IOException {
        List<MultipartUpload> uploads = new ArrayList<>();
        send(
                "list the uploads to " + prefix,
                () -> client.listMultipartUploadsPaginator(
                                request -> request.bucket(address.name()).prefix(address.root() + prefix))
                        .uploads()
                        .forEach(uploads::add));
        return uploads;
    }

    public void delete(String key) throws IOException {
        send(
                "delete " + key,
                () -> client.deleteObject(
                        request -> request.bucket(address.name()).key(address.root() + key)));
    }

    /** Deletes the objects and the unfinished uploads under a prefix. */
    public void deleteAll(String prefix) throws IOException {
        for (MultipartUpload upload : unfinished(prefix)) {
            send("abort the upload to " + relative(upload.key()), () -> abort(upload));
        }
        for (String rest : sizes(prefix).keySet()) {
            delete(prefix + rest);
        }
    }

    private void abort(MultipartUpload upload) {
        try {
            client.abortMultipartUpload(
                    request -> request.bucket(address.name()).key(upload.key()).uploadId(upload.uploadId()));
        } catch (NoSuchUploadException e) {
            LOG.debug("Another agent has aborted the upload to {}", upload.key());
        }
    }

    private String relative(String fullKey) {
        return fullKey.substring(address.root().length());
    }

    private void send(String what, Runnable requests) throws IOException {
        try {
            requests.run();
        } catch (SdkException | UncheckedIOException e) {
            throw failure(what, e);
        }
    }

    private IOException failure(String what, RuntimeException cause) {
        return new IOException("cannot %s in %s: %s".formatted(what, address, Causes.of(cause)), cause);
    }

    @Override
    public void close() {
        client.close();
    }

    @Override
    public String toString() {
        return address.toString();
    }
}

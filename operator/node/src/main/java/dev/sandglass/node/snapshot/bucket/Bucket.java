package dev.sandglass.node.snapshot.bucket;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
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
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.NoSuchUploadException;

/** This cluster's part of an S3 bucket. Keys are relative to it, and contents are streamed. */
public final class Bucket implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Bucket.class);

    public record Item(String key, long size, Instant written) {}

    public interface Reader<T> {
        T read(long size, InputStream content) throws IOException;
    }

    private final BucketAddress address;
    private final SdkHttpClient http;
    private final S3Client client;

    public Bucket(BucketAddress address) {
        this.address = address;
        this.http = Clients.http(address.route());
        this.client = Clients.s3(address, http);
    }

    public void put(String key, byte[] content) throws IOException {
        send(
                "write",
                key,
                () -> client.putObject(
                        request -> request.bucket(address.name()).key(address.root() + key),
                        RequestBody.fromBytes(content)));
    }

    public void put(String key, Path path) throws IOException {
        try (FileChannel file = FileChannel.open(path)) {
            long size = file.size();
            send("write", key, () -> new FileUpload(client, address.name(), address.root() + key, file).send(size));
        }
    }

    /** Empty if the bucket answers that there is no such object. */
    public <T> Optional<T> get(String key, Reader<T> reader) throws IOException {
        try (ResponseInputStream<GetObjectResponse> content =
                client.getObject(request -> request.bucket(address.name()).key(address.root() + key))) {
            try {
                Long size = content.response().contentLength();
                if (size == null) {
                    throw new IOException(address + " sent " + key + " without its length");
                }
                return Optional.of(reader.read(size, new ExactStream(content, size)));
            } catch (IOException | RuntimeException e) {
                // Closing it would first download the rest.
                content.abort();
                throw e;
            }
        } catch (NoSuchKeyException e) {
            return Optional.empty();
        } catch (SdkException | UncheckedIOException e) {
            throw failure("read", key, e);
        }
    }

    public void list(String prefix, Consumer<Item> visitor) throws IOException {
        send(
                "list",
                prefix,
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
                "list the uploads",
                prefix,
                () -> client.listMultipartUploadsPaginator(
                                request -> request.bucket(address.name()).prefix(address.root() + prefix))
                        .uploads()
                        .forEach(uploads::add));
        return uploads;
    }

    public void delete(String key) throws IOException {
        send(
                "delete",
                key,
                () -> client.deleteObject(
                        request -> request.bucket(address.name()).key(address.root() + key)));
    }

    /** Deletes the objects and the unfinished uploads under a prefix. */
    public void deleteAll(String prefix) throws IOException {
        abortUnfinished(prefix);
        for (String rest : sizes(prefix).keySet()) {
            delete(prefix + rest);
        }
    }

    public void abortUnfinished(String prefix) throws IOException {
        for (MultipartUpload upload : unfinished(prefix)) {
            send("abort an upload", relative(upload.key()), () -> abort(upload));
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

    private void send(String what, String key, Runnable requests) throws IOException {
        try {
            requests.run();
        } catch (SdkException | UncheckedIOException e) {
            throw failure(what, key, e);
        }
    }

    /** The key comes last, because it can be long and a status cuts a message short. */
    private IOException failure(String what, String key, RuntimeException cause) {
        return new IOException(
                "cannot %s in %s: %s (%s)".formatted(what, address, RequestErrors.describe(cause), key), cause);
    }

    @Override
    public void close() {
        client.close();
        http.close();
    }

    @Override
    public String toString() {
        return address.toString();
    }
}

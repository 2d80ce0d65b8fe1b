package dev.sandglass.node.snapshot.bucket;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/** The upload of one file, in parts if it is large. */
record FileUpload(S3Client client, String bucket, String key, FileChannel file) {
    private static final Logger LOG = LoggerFactory.getLogger(FileUpload.class);
    private static final long PART_BYTES = 32L << 20;
    private static final int MAX_PARTS = 10_000;

    /** The SDK's own three tries are over within a second, and giving up on one part loses all the others. */
    private static final RetryStrategy EIGHT_TRIES = AwsRetryStrategy.standardRetryStrategy().toBuilder()
            .maxAttempts(8)
            .backoffStrategy(BackoffStrategy.exponentialDelayHalfJitter(Duration.ofMillis(500), Duration.ofSeconds(8)))
            .circuitBreakerEnabled(false)
            .build();

    private static final AwsRequestOverrideConfiguration PATIENTLY = AwsRequestOverrideConfiguration.builder()
            .addPlugin(client -> client.overrideConfiguration(client.overrideConfiguration().toBuilder()
                    .retryStrategy(EIGHT_TRIES)
                    .build()))
            .apiCallTimeout(Duration.ofMinutes(15))
            .build();

    void send(long size) {
        if (size <= PART_BYTES) {
            client.putObject(request -> request.bucket(bucket).key(key), slice(0, size));
            return;
        }
        String upload = client.createMultipartUpload(
                        request -> request.bucket(bucket).key(key))
                .uploadId();
        try {
            List<CompletedPart> parts = sendParts(upload, size);
            client.completeMultipartUpload(request -> request.bucket(bucket)
                    .key(key)
                    .uploadId(upload)
                    .multipartUpload(whole -> whole.parts(parts))
                    .overrideConfiguration(PATIENTLY));
        } catch (SdkException | UncheckedIOException e) {
            abort(upload);
            throw e;
        }
    }

    private List<CompletedPart> sendParts(String upload, long size) {
        long partSize = Math.max(PART_BYTES, size / MAX_PARTS + 1);
        List<CompletedPart> parts = new ArrayList<>();
        for (long start = 0; start < size; start += partSize) {
            int number = parts.size() + 1;
            String tag = client.uploadPart(
                            request -> request.bucket(bucket)
                                    .key(key)
                                    .uploadId(upload)
                                    .partNumber(number)
                                    .overrideConfiguration(PATIENTLY),
                            slice(start, Math.min(partSize, size - start)))
                    .eTag();
            parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
        }
        return parts;
    }

    /** MinIO does not list the uploads under a prefix, so a sweep would not find this one. */
    private void abort(String upload) {
        try {
            client.abortMultipartUpload(
                    request -> request.bucket(bucket).key(key).uploadId(upload));
        } catch (SdkException e) {
            LOG.warn("The parts of {} stay in the bucket for now: {}", key, RequestErrors.describe(e));
        }
    }

    /** The SDK opens it anew for the signature and for each try, so it need not buffer it. */
    private RequestBody slice(long start, long length) {
        return RequestBody.fromContentProvider(
                () -> new ExactStream(readerAt(start), length), length, "application/octet-stream");
    }

    private InputStream readerAt(long start) {
        try {
            return Channels.newInputStream(file.position(start));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

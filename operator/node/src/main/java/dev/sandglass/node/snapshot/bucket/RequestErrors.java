package dev.sandglass.node.snapshot.bucket;

import dev.sandglass.node.io.Causes;
import java.security.cert.CertPathBuilderException;
import java.util.Objects;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Words for a request that failed. The SDK's own leave out the server's error code. */
final class RequestErrors {
    private RequestErrors() {}

    static String describe(Exception failure) {
        if (failure instanceof AwsServiceException refusal && refusal.awsErrorDetails() != null) {
            AwsErrorDetails details = refusal.awsErrorDetails();
            String code = details.errorCode() != null
                    ? details.errorCode()
                    : details.sdkHttpResponse().statusText().orElse("");
            return ("the answer was " + refusal.statusCode() + " " + code).strip()
                    + (details.errorMessage() == null ? "" : ": " + details.errorMessage());
        }
        if (Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(CertPathBuilderException.class::isInstance)) {
            return "no trusted authority has signed the server's certificate; give yours in snapshots.bucket.caConfigMap";
        }
        return Causes.of(failure);
    }
}

package dev.sandglass.node.snapshot.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandglass.node.snapshot.bucket.BucketAddress;
import dev.sandglass.node.snapshot.bucket.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class BucketAccessOptionsTest {
    private static final Map<String, String> SESSION =
            Map.of("AWS_ACCESS_KEY_ID", "id\n", "AWS_SECRET_ACCESS_KEY", "hush", "AWS_SESSION_TOKEN", "hush-hush");

    @TempDir
    Path folder;

    private BucketAddress address(String flags) throws IOException {
        var options = new StorageOptions(SESSION);
        new CommandLine(options)
                .parseArgs(Stream.of(("--bucket=b --bucket-endpoint=http://127.0.0.1:1 " + flags)
                                .strip()
                                .split(" ", -1))
                        .map(flag -> flag.replace("FOLDER", folder.toString()))
                        .toArray(String[]::new));
        return options.bucket("cluster").orElseThrow();
    }

    @Test
    void keyComesFromTheVariablesIfNoFlagNamesAnotherAndIsNeverPrinted() throws IOException {
        Identity identity = address("").identity();

        assertThat(identity).isEqualTo(new Identity.Key("id", "hush", "hush-hush"));
        assertThat(identity.toString()).doesNotContain("hush");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --bucket-credentials=FOLDER                     | AWS_ACCESS_KEY_ID is not set
            --bucket-role-arn=r                             | needs --bucket-token-file
            --bucket-role-arn=r --bucket-token-file=FOLDER  | webIdentity.stsEndpoint "" is not
            --bucket-ca=FOLDER/empty                        | caConfigMap must hold certificates
            --bucket-ca=FOLDER/text                         | caConfigMap must hold certificates
            --bucket-proxy=127.0.0.1:1                      | proxy.url must have a host and a port
            --bucket-proxy=http://127.0.0.1                 | proxy.url must have a host and a port
            --bucket-proxy=http://no_host:1                 | proxy.url must have a host and a port
            --bucket-proxy=http://me:hush@127.0.0.1:1       | proxy.credentialsSecret
            """)
    void wrongFlagIsNamed(String flags, String message) throws IOException {
        Files.writeString(folder.resolve("empty"), "");
        Files.writeString(folder.resolve("text"), "hello");

        assertThatThrownBy(() -> address(flags)).hasMessageContaining(message).hasMessageNotContaining("hush");
    }
}

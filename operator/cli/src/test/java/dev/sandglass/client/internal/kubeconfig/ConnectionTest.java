package dev.sandglass.client.internal.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.sandglass.client.SandglassException;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Target;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a server sees of each field of a kubeconfig. */
class ConnectionTest {
    private static final String V1 = "client.authentication.k8s.io/v1";
    private static final String TRUSTING = "server: 'https://localhost:PORT', certificate-authority: server.crt";
    private static final String PLUGIN = "exec: {apiVersion: " + V1 + ", command: sh, args: [$FOLDER/plugin]}";

    @TempDir
    private static Path folder;

    private static EchoServer server;

    @BeforeAll
    static void start() throws Exception {
        server = new EchoServer(folder);
        server.certify("ann", "ecparam -name prime256v1 -genkey -noout");
        server.certify("bob", "ecparam -name prime256v1 -genkey -noout");
        write("token", "from-file\n");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            token: plain                              ; authorization ; Bearer plain
            tokenFile: token                          ; authorization ; Bearer from-file
            token: plain, tokenFile: $FOLDER/token     ; authorization ; Bearer from-file
            token: plain, tokenFile: none             ; authorization ; Bearer plain
            token: plain, exec: {command: none}       ; authorization ; Bearer plain
            username: a, password: b                  ; authorization ; Basic YTpi
            auth-provider: {name: oidc, config: {id-token: id}} ; authorization ; Bearer id
            client-certificate: ann.crt, client-key: ann.key, exec: {command: none} ; user ; CN=ann
            as: ann                                   ; impersonate-user  ; ann
            as: ann, as-uid: '7'                      ; impersonate-uid   ; 7
            as: ann, as-groups: [a, b c]              ; impersonate-group ; a|b c
            as: ann, as-user-extra: {a.io/b c: [x, z]} ; impersonate-extra-a.io%2fb%20c ; x|z
            """)
    void usersFieldReachesTheServer(String user, String part, String expected) throws IOException {
        assertThat(seen(TRUSTING, user).path(part).asText()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            server: 'https://localhost:PORT', certificate-authority: server.crt, tls-server-name: api.test ; sni ; api.test
            server: 'https://127.0.0.1:PORT', certificate-authority: server.crt, tls-server-name: api.test ; sni ; api.test
            server: 'https://127.0.0.1:PORT', insecure-skip-tls-verify: yes, tls-server-name: other.test ; sni ; other.test
            server: 'https://127.0.0.1:PORT/k8s/c-1/', insecure-skip-tls-verify: true ; path ; /k8s/c-1/version
            server: 'localhost:PORT', certificate-authority: server.crt, disable-compression: true ; path ; /version
            """)
    void clustersFieldReachesTheServer(String cluster, String part, String expected) throws IOException {
        assertThat(seen(cluster, "").path(part).asText()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            server: 'https://localhost:PORT', certificate-authority: server.crt, tls-server-name: other.test ; other.test
            server: 'https://localhost:PORT', certificate-authority: server.crt, tls-server-name: 127.0.0.1 ; 127.0.0.1
            server: 'https://127.0.0.1:PORT', certificate-authority: server.crt ; 127.0.0.1
            server: 'https://localhost:PORT', certificate-authority: ann.crt    ; certification path
            """)
    void serverThatIsNotTheNamedOneGetsNoRequest(String cluster, String cause) {
        assertThatThrownBy(() -> seen(cluster, "token: secret")).hasMessageMatching(".*\\(.*" + cause + ".*\\);.*");
    }

    @ParameterizedTest
    @CsvSource({
        "pkcs1, genrsa -traditional 2048",
        "pkcs8, genrsa 2048",
        "pkcs8ec, genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256",
        "withcurve, ecparam -name secp384r1 -genkey"
    })
    void clientKeyMayHaveAnyUsualForm(String name, String keyCommand) throws Exception {
        server.certify(name, keyCommand);

        JsonNode seen = seen(
                TRUSTING,
                "client-certificate-data: %s, client-key-data: %s"
                        .formatted(base64(name + ".crt"), base64(name + ".key")));

        assertThat(seen.path("user").asText()).isEqualTo("CN=" + name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            cluster ; certificate-authority: server.crt                        ; server
            cluster ; server: 'ftp://localhost'                                ; server
            cluster ; server: 'https://a:secret@localhost:PORT'                ; server
            cluster ; server: 'localhost:PORT', certificate-authority: none    ; certificate-authority
            cluster ; server: 'localhost:PORT', certificate-authority: token   ; certificate-authority
            cluster ; server: 'localhost:PORT', certificate-authority-data: ?! ; certificate-authority-data
            cluster ; TRUSTING, insecure-skip-tls-verify: maybe                ; insecure-skip-tls-verify
            cluster ; TRUSTING, tls-server-name: a b                           ; tls-server-name
            cluster ; TRUSTING, proxy-url: 'socks5://localhost:PORT'           ; proxy-url
            cluster ; TRUSTING, proxy-url: 'https://localhost:PORT'            ; proxy-url
            cluster ; TRUSTING, proxy-url: secret                              ; proxy-url
            user ; tokenFile: none                                             ; tokenFile
            user ; tokenFile: ann.key                                          ; tokenFile
            user ; token: secreté                                              ; token
            user ; token: [secret]                                             ; token
            user ; client-certificate: ann.crt                                 ; client-key
            user ; client-certificate: ann.crt, client-key: token              ; client-key
            user ; as-groups: [a]                                              ; as
            user ; as: é                                                       ; as
            user ; as: ann, as-groups: a                                       ; as-groups
            user ; as: ann, as-user-extra: {a: b}                              ; as-user-extra.a
            user ; <<: {as: ann}                                               ; <<
            user ; auth-provider: {name: gcp}                                  ; auth-provider.name
            user ; auth-provider: {name: oidc}                                 ; auth-provider.config.id-token
            user ; exec: {apiVersion: v}                                       ; exec.command
            user ; exec: {apiVersion: v, command: ./none}                      ; exec.command
            user ; exec: {command: 'true'}                                     ; exec.apiVersion
            user ; exec: {apiVersion: v, command: 'true', interactiveMode: Always} ; exec.interactiveMode
            user ; exec: {apiVersion: v, command: 'true', env: [{name: a=b}]}  ; exec.env
            """)
    void fieldThatCannotBeUsedIsRefusedByName(String entry, String fields, String field) {
        boolean ofUser = entry.equals("user");

        assertThatThrownBy(() -> seen(ofUser ? TRUSTING : fields.replace("TRUSTING", TRUSTING), ofUser ? fields : ""))
                .isInstanceOfSatisfying(
                        SandglassException.class, e -> assertThat(e.reason()).isEqualTo("InvalidConfig"))
                .hasMessageContaining(", " + field + " of the " + entry)
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            exit 3                                                    | exited with 3
            true                                                      | printed no ExecCredential
            echo '{secret'                                            | printed no ExecCredential
            echo apiVersion: other; echo 'status: {token: secret}'    | printed no ExecCredential
            answer '{}'                                               | neither a token nor a certificate
            answer '{clientCertificateData: secret}'                  | certificate or key that cannot be used
            answer '{token: secret, expirationTimestamp: tomorrow}'   | expirationTimestamp
            """)
    void pluginThatFailsIsNamed(String script, String problem) throws IOException {
        plugin(script);

        assertThatThrownBy(() -> seen(TRUSTING, PLUGIN))
                .isInstanceOfSatisfying(
                        SandglassException.class, e -> assertThat(e.reason()).isEqualTo("Unauthorized"))
                .hasMessageContainingAll("exec.command of the user", problem)
                .hasMessageNotContaining("secret");
    }

    @Test
    void missingPluginComesWithItsHint() {
        assertThatThrownBy(() -> seen(TRUSTING, "exec: {apiVersion: v, command: no-such-plugin, installHint: Get it}"))
                .hasMessageEndingWith("\nGet it");
    }

    @Test
    void pluginGetsItsArgumentsAsTheyAreAndRunsOnce() throws IOException {
        plugin("cat; echo \"$1|$A\" >> $FOLDER/calls; answer '{token: made}'");
        String user = PLUGIN.replace("plugin]", "plugin, '$(a) \"b\" *'], env: [{name: A, value: c d}]");

        try (Cluster cluster = connect(TRUSTING, user)) {
            assertThat(folder.resolve("calls")).doesNotExist();
            cluster.read("/version");
            assertThat(cluster.read("/version").path("authorization").asText()).isEqualTo("Bearer made");
        }

        assertThat(folder.resolve("calls")).hasContent("$(a) \"b\" *|c d");
    }

    @Test
    void refusedTokenIsReplacedWithinTheRequest() throws IOException {
        plugin("if mkdir $FOLDER/once 2>&-; then answer '{token: stale}'; else answer '{token: fresh}'; fi");

        assertThat(seen(TRUSTING, PLUGIN).path("authorization").asText()).isEqualTo("Bearer fresh");
    }

    @Test
    void loginThatFailsWithinARequestKeepsItsCause() throws IOException {
        plugin("if mkdir $FOLDER/twice 2>&-; then answer '{token: stale}'; else exit 4; fi");

        assertThatThrownBy(() -> seen(TRUSTING, PLUGIN)).hasMessageMatching("in the kubeconfig .* exited with 4.*");
    }

    @Test
    void newTokenInTheKubeconfigIsTakenUnlessItIsForAnotherServer() throws IOException {
        try (Cluster cluster = connect(TRUSTING, "token: stale")) {
            kubeconfig(TRUSTING.replace("localhost", "127.0.0.1"), "token: foreign");
            assertThatThrownBy(() -> cluster.read("/version")).hasMessageContaining("does not accept your credentials");

            kubeconfig(TRUSTING, "token: fresh");
            assertThat(cluster.read("/version").path("authorization").asText()).isEqualTo("Bearer fresh");
        }
    }

    @Test
    void tokenFileIsReadAgainAfterAWhile() throws IOException {
        var now = new AtomicReference<>(Instant.EPOCH);
        write("rotated", "first");
        Login login = new Login(context(kubeconfig(TRUSTING, "tokenFile: rotated")), false, now::get);

        write("rotated", "second");
        assertThat(login.current().authorization()).hasValue("Bearer first");
        now.set(Instant.EPOCH.plus(Duration.ofMinutes(2)));
        assertThat(login.current().authorization()).hasValue("Bearer second");
    }

    @Test
    void pluginsCertificateIsReplacedWhenItExpires() throws IOException {
        plugin("cat $FOLDER/answer");
        try (Cluster cluster = connect(TRUSTING, PLUGIN)) {
            for (String user : List.of("ann", "bob")) {
                var answer = JsonNodeFactory.instance.objectNode().put("apiVersion", V1);
                answer.putObject("status")
                        .put("clientCertificateData", Files.readString(folder.resolve(user + ".crt")))
                        .put("clientKeyData", Files.readString(folder.resolve(user + ".key")))
                        .put("expirationTimestamp", "2000-01-01T02:00:00+02:00");
                write("answer", answer.toString());

                assertThat(cluster.read("/version").path("user").asText()).isEqualTo("CN=" + user);
            }
        }
    }

    @Test
    void expiredOidcTokenIsRefreshedAndWrittenBack() throws IOException {
        String expired = "e30." + Base64.getEncoder().encodeToString("{\"exp\":1000}".getBytes(UTF_8)) + ".c2ln";
        String user = """
                auth-provider: {name: oidc, config: {idp-issuer-url: 'https://localhost:PORT', client-id: app,
                    idp-certificate-authority: server.crt, id-token: %s, refresh-token: first}}""".formatted(expired);

        assertThat(seen(TRUSTING, user).path("authorization").asText()).isEqualTo("Bearer refreshed");
        assertThat(folder.resolve("kubeconfig")).content().contains("refreshed", "second");

        assertThatThrownBy(() -> seen(TRUSTING, user.replace("first", "revoked")))
                .hasMessageContaining("auth-provider.config.refresh-token of the user");
    }

    @Test
    void credentialsAreNotSentInTheClear() throws IOException {
        Kubeconfig.Context context = context(kubeconfig("server: 'http://localhost:PORT'", "token: secret"));

        assertThat(new Login(context, false, Instant::now).current().authorization())
                .isEmpty();
    }

    @Test
    void firstFileWinsAndEachHasItsOwnFolder(@TempDir Path other) throws IOException {
        Path first = Files.writeString(other.resolve("first"), "users: [{name: user, user: {tokenFile: token}}]");

        Kubeconfig.Context context = context(first, kubeconfig(TRUSTING, "token: second"));

        assertThat(context.user().path("tokenFile")).isEqualTo(other.resolve("token"));
        assertThat(context.user().has("token")).isFalse();
        assertThat(context.cluster().path("certificate-authority")).isEqualTo(folder.resolve("server.crt"));
    }

    @Test
    void currentContextThatIsMissingIsNotReplacedByAnother(@TempDir Path other) throws IOException {
        Path first = Files.writeString(other.resolve("first"), "current-context: gone");

        assertThatThrownBy(() -> context(first, kubeconfig(TRUSTING, ""))).hasMessageContaining("no context \"gone\"");
    }

    @Test
    void environmentsProxyServesAllButLoopback() {
        Config environment = Config.empty();
        environment.setHttpsProxy("http://proxy.test:3128");
        environment.setNoProxy(new String[] {"*.inner.test", " a.test", ""});
        Config config = Config.empty();

        config.setMasterUrl("https://api.test/");
        Proxies.applyEnvironment(environment, config);
        assertThat(config.getHttpsProxy()).isEqualTo("http://proxy.test:3128");
        assertThat(config.getNoProxy()).containsExactly(".inner.test", "a.test");

        config.setMasterUrl("https://127.0.0.1:6443/");
        Proxies.applyEnvironment(environment, config);
        assertThat(config.getHttpsProxy()).isNull();
    }

    private static JsonNode seen(String cluster, String user) throws IOException {
        try (Cluster connected = connect(cluster, user)) {
            return connected.read("/version");
        }
    }

    private static Cluster connect(String cluster, String user) throws IOException {
        return new Cluster(new Target(kubeconfig(cluster, user), null, null, false));
    }

    private static Kubeconfig.Context context(Path... files) {
        return new Kubeconfig(List.of(files)).context(null).orElseThrow();
    }

    private static Path kubeconfig(String cluster, String user) throws IOException {
        return write("kubeconfig", """
                current-context: context
                contexts: [{name: context, context: {cluster: cluster, user: user}}]
                clusters: [{name: cluster, cluster: {%s}}]
                users: [{name: user, user: {%s}}]
                """.formatted(cluster, user));
    }

    private static void plugin(String script) throws IOException {
        write("plugin", "answer() { echo apiVersion: " + V1 + "; echo \"status: $1\"; }\n" + script);
    }

    private static Path write(String name, String text) throws IOException {
        return Files.writeString(
                folder.resolve(name), text.replace(":PORT", ":" + server.port()).replace("$FOLDER", folder.toString()));
    }

    private static String base64(String name) throws IOException {
        return Base64.getEncoder().encodeToString(Files.readAllBytes(folder.resolve(name)));
    }
}

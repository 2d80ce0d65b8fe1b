package dev.sandglass.e2e.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.client.Sandglass;
import dev.sandglass.client.internal.Cluster;
import dev.sandglass.client.internal.Target;
import dev.sandglass.devtool.cluster.Clients;
import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Result;
import dev.sandglass.e2e.harness.EndToEnd;
import dev.sandglass.e2e.harness.Guests;
import dev.sandglass.e2e.harness.TestCluster;
import dev.sandglass.e2e.harness.TestNamespace;
import dev.sandglass.e2e.harness.UserShell;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With each kubeconfig, the command and the Java client are who kubectl is, and can do what it can. */
@EndToEnd
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KubeconfigIT {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();
    private static final String API = "client.authentication.k8s.io/";

    private TestCluster cluster;
    private UserShell user;
    private String original;
    private String robot;
    private ObjectNode kubeconfig;

    @BeforeAll
    void start(TestCluster cluster, TestNamespace namespace, UserShell user) throws IOException {
        this.cluster = cluster;
        this.user = user;
        original = Files.readString(user.kubeconfig());
        robot = "system:serviceaccount:" + namespace.name() + ":default";
        namespace
                .kubectl("create", "rolebinding", "users", "--clusterrole=edit", "--user=" + robot, "--group=users")
                .output();
        namespace
                .kubectl("create", "rolebinding", "viewers", "--clusterrole=view", "--user=viewer")
                .output();
        Disk.write(
                user.home().resolve("token"),
                namespace.kubectl("create", "token", "default").output() + "\n");
        Disk.writeProgram(user.home().resolve("plugin"), """
                #!/bin/sh -e
                cd "${0%/*}"
                echo "Your session ends soon" >&2
                printf '%s\\n' "$KUBERNETES_EXEC_INFO" | grep . >> infos
                version=$(printf '%s' "$KUBERNETES_EXEC_INFO" | grep -o 'client.authentication.k8s.io/v1[a-z1]*')
                token=$(cat token)
                [ ! -t 0 ] || read -r token
                echo '{"apiVersion": "'"$version"'", "kind": "ExecCredential", "status": {"token": "'"$token"'"}}'
                """);
        reset();
        Guests.start(namespace, "box", "");
    }

    @AfterEach
    void reset() throws IOException {
        kubeconfig = YAML.unmarshal(original, ObjectNode.class);
        Files.deleteIfExists(user.home().resolve("infos"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{apiVersion: " + API + "v1beta1, command: ./plugin}",
                "{apiVersion: " + API + "v1, command: ./plugin, interactiveMode: Never, provideClusterInfo: true}"
            })
    void pluginIsToldWhatKubectlTellsIt(String exec) throws IOException {
        loginWith("exec: " + exec);
        addToCluster("""
                tls-server-name: kubernetes.default.svc
                disable-compression: true
                extensions: [{name: %sexec, extension: {audience: [a, 1]}}]
                """.formatted(API));

        assertThat(sameAsKubectl().path("username").asText()).isEqualTo(robot);

        List<JsonNode> infos = Files.readAllLines(user.home().resolve("infos")).stream()
                .filter(line -> !line.isBlank())
                .map(Guests::json)
                .toList();
        // kubectl has run twice, and then the client three times.
        assertThat(infos).hasSize(5).containsOnly(infos.get(0));
    }

    @Test
    void pluginSpeaksWithTheUserOnATerminal() throws IOException {
        loginWith("exec: {apiVersion: " + API + "v1, command: ./plugin, interactiveMode: Always}");
        write();

        Result listed = user.bash("script -qec 'sandglass list -o name' /dev/null")
                .env("SHELL", "/bin/sh")
                .input(user.home().resolve("token"))
                .run();

        assertThat(listed.stdout()).contains("Your session ends soon", "sandbox/box");
        assertThat(user.home().resolve("infos")).content().contains("\"interactive\":true");
        assertThat(kubectl("get", "sbx").run().succeeded()).isFalse();
        assertThat(user.sandglass("list").stderr()).contains("exec.interactiveMode");
    }

    @Test
    void tokenFileIsBesideTheKubeconfig() throws IOException {
        loginWith("tokenFile: token");

        assertThat(sameAsKubectl().path("username").asText()).isEqualTo(robot);
    }

    @Test
    void serverNameTakesThePlaceOfTheHost() throws IOException {
        // The local cluster's certificate is not for that name.
        addToCluster("server: " + server().toString().replace("127.0.0.1", "localhost"));
        addToCluster("tls-server-name: kubernetes.default.svc");
        sameAsKubectl();

        addToCluster(
                "{server: '" + server().toString().replace("localhost", "127.0.0.1") + "', tls-server-name: a.test}");
        write();
        assertThat(kubectl("get", "sbx").run().stderr()).contains("not a.test");
        assertThat(user.sandglass("list").stderr()).contains("matching a.test");
    }

    @Test
    void impersonationHasAllItsParts() throws IOException {
        addToUser("{as: someone, as-uid: '7', as-groups: [others, users], as-user-extra: {a.io/B c: [x, z]}}");

        JsonNode identity = sameAsKubectl();

        assertThat(identity).isEqualTo(yaml("""
                {username: someone, uid: '7', groups: [others, users, 'system:authenticated'], extra: {a.io/b c: [x, z]}}
                """));
    }

    @Test
    void impersonatedUserHasNoMoreRightsThanTheirOwn() throws IOException {
        addToUser("as: viewer");
        write();

        assertThat(kubectl("exec", "box", "--", "true").run().stderr()).contains("pods/exec");
        assertThat(user.sandglass("exec", "box", "--", "true").stderr()).contains("pods/exec");
        assertThat(user.sandglass("delete", "box").stderr()).contains("User \"viewer\" cannot delete");
        try (Sandglass client = connect()) {
            assertThatThrownBy(() -> client.attach("box").exec("true")).hasMessageContaining("pods/exec");
        }
    }

    @Test
    void proxyCarriesRequestsAndExecSessions() throws IOException {
        try (Tunnel tunnel = new Tunnel(server())) {
            // Nothing listens there, so only the proxy leads to the cluster.
            addToCluster("""
                    server: https://127.0.0.1:1
                    tls-server-name: kubernetes.default.svc
                    proxy-url: http://%s
                    """.formatted(tunnel.address()));
            sameAsKubectl();

            tunnel.requests().clear();
            addToCluster("proxy-url: http://ann:p%40ss@" + tunnel.address());
            write();
            assertThat(user.bash("kubectl exec box -- echo a; sandglass exec box -- echo b")
                            .output())
                    .isEqualTo("a\nb");
            assertThat(tunnel.requests()).isNotEmpty().allMatch(request -> request.contains("Basic YW5uOnBAc3M="));
        }
    }

    /** Returns who the API server takes them for. */
    private JsonNode sameAsKubectl() throws IOException {
        write();
        JsonNode expected =
                Guests.json(kubectl("auth", "whoami", "--output=json").output()).at("/status/userInfo");
        assertThat(kubectl("exec", "box", "--", "echo", "in").output()).isEqualTo("in");

        try (Cluster client = new Cluster(new Target(user.kubeconfig(), null, null, false))) {
            JsonNode review = yaml("{apiVersion: authentication.k8s.io/v1, kind: SelfSubjectReview}");
            assertThat(client.post("/apis/authentication.k8s.io/v1/selfsubjectreviews", review)
                            .at("/status/userInfo"))
                    .isEqualTo(expected);
        }
        assertThat(user.sandglass("exec", "box", "--", "echo", "in")).isEqualTo(new Result(0, "in\n", ""));
        try (Sandglass client = connect()) {
            assertThat(client.attach("box").exec("echo", "in").stdout()).isEqualTo("in\n");
        }
        return expected;
    }

    private Sandglass connect() {
        return Sandglass.builder().kubeconfig(user.kubeconfig()).connect();
    }

    private Command kubectl(String... arguments) {
        return new Clients(cluster.clients().tools(), user.kubeconfig()).kubectl(arguments);
    }

    private URI server() {
        return URI.create(kubeconfig.at("/clusters/0/cluster/server").asText());
    }

    private void loginWith(String fields) {
        kubeconfig.withObject("/users/0/user").removeAll();
        addToUser(fields);
    }

    private void addToUser(String fields) {
        kubeconfig.withObject("/users/0/user").setAll(yaml(fields));
    }

    private void addToCluster(String fields) {
        kubeconfig.withObject("/clusters/0/cluster").setAll(yaml(fields));
    }

    private void write() throws IOException {
        Files.writeString(user.kubeconfig(), kubeconfig.toString());
    }

    private static ObjectNode yaml(String text) {
        return YAML.unmarshal("---\n" + text, ObjectNode.class);
    }
}

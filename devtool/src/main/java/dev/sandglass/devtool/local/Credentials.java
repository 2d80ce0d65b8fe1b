package dev.sandglass.devtool.local;

import dev.sandglass.devtool.host.Command;
import dev.sandglass.devtool.host.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;

/** The API server's certificate, which is its own authority and its client certificate for kubelets, and its users. */
final class Credentials {
    private final Path folder;

    Credentials(Path folder) {
        this.folder = folder;
        openssl("ecparam -name prime256v1 -genkey -noout -out service-accounts.key")
                .output();
        openssl("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 365")
                .with("-subj", "/O=system:masters/CN=kube-apiserver", "-keyout", "api.key", "-out", "api.crt")
                .with(
                        "-addext",
                        "subjectAltName=IP:127.0.0.1,IP:%s,IP:%s,DNS:kubernetes.default.svc"
                                .formatted(Machine.CONTROL_PLANE.address(), Machine.API_SERVICE))
                .output();
    }

    /** Adds a user, before the API server starts, and returns a kubeconfig for it. */
    String kubeconfig(String user, String group, String server) throws IOException {
        String token = UUID.randomUUID().toString();
        Files.writeString(
                folder.resolve("tokens.csv"),
                String.join(",", token, user, user, group) + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        String certificate = Base64.getEncoder().encodeToString(Files.readAllBytes(folder.resolve("api.crt")));
        return Disk.resource(
                Credentials.class,
                "kubeconfig.yaml",
                Map.of("server", server, "certificate", certificate, "token", token));
    }

    private Command openssl(String arguments) {
        return Command.of("openssl").with((Object[]) arguments.split(" ", -1)).in(folder);
    }
}

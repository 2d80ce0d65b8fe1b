package dev.sandglass.client.internal.kubeconfig;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.sandglass.api.spec.ServerJson;
import dev.sandglass.client.internal.ClientReason;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Files that make one kubeconfig. The first to set a name or the current context wins. */
public final class Kubeconfig {
    private final KubernetesSerialization serialization = ServerJson.serialization();
    private final List<Path> files;

    /** A context with the entries that it names. */
    public record Context(Kubeconfig kubeconfig, String name, String namespace, Section cluster, Section user) {
        /** Fabric8 would leave it out, and act with more rights than the user chose. */
        public void requireNoImpersonation() {
            if (user.has("as")) {
                throw user.refuse("as", "cannot be used with kubernetes.master or KUBERNETES_MASTER");
            }
        }
    }

    public Kubeconfig(List<Path> files) {
        this.files = files.stream().map(Path::toAbsolutePath).toList();
    }

    /** Reads the files. Empty if no context is asked for and none is current. */
    public Optional<Context> context(@Nullable String asked) {
        List<Section> documents = files.stream().map(this::read).toList();
        return Optional.ofNullable(asked)
                .or(() -> documents.stream()
                        .map(document -> document.text("current-context"))
                        .filter(current -> !current.isEmpty())
                        .findFirst())
                .map(name -> context(documents, name));
    }

    List<Path> files() {
        return files;
    }

    KubernetesSerialization serialization() {
        return serialization;
    }

    private Context context(List<Section> documents, String name) {
        Section context = entry(documents, "context", name)
                .orElseThrow(() -> ClientReason.INVALID_CONFIG.because(
                        "the kubeconfig has no context \"" + name + "\"; see kubectl config get-contexts"));
        Section cluster = entry(documents, "cluster", context.text("cluster"))
                .orElseThrow(() -> context.refuse("cluster", "names no cluster; see kubectl config get-clusters"));
        // kubectl takes a user that is missing for one without credentials.
        Section user = entry(documents, "user", context.text("user"))
                .orElseGet(() -> new Section(context.file(), "", "", MissingNode.getInstance()));
        return new Context(this, name, context.text("namespace"), cluster, user);
    }

    private static Optional<Section> entry(List<Section> documents, String kind, String name) {
        List<Section> named = new ArrayList<>();
        documents.forEach(document -> named.addAll(document.maps(kind + "s")));
        return named.stream()
                .filter(entry -> entry.text("name").equals(name))
                .findFirst()
                .map(entry -> new Section(
                        entry.file(),
                        " of the " + kind + " \"" + name + "\"",
                        "",
                        entry.map(kind).json()));
    }

    private Section read(Path file) {
        try {
            String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
            JsonNode document = text.isBlank() ? null : serialization.unmarshal(text, JsonNode.class);
            if (document == null || document.isNull() || document.isObject()) {
                return new Section(file, "", "", document == null ? MissingNode.getInstance() : document);
            }
        } catch (IOException | RuntimeException e) {
            // Left out even as a cause: the parser's message quotes the file, which holds credentials.
        }
        throw ClientReason.INVALID_CONFIG.because(
                "the kubeconfig " + file + " cannot be read; see kubectl config view");
    }
}

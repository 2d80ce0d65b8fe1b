package dev.sandglass.controller.pod;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandglass.api.node.RuntimeRequest;
import dev.sandglass.api.spec.Network;
import dev.sandglass.api.spec.PodSource;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Digests what a user asked for, not the pod. So neither the server's defaults, nor a new default in an upgrade of the
 * controller, nor another spelling of the same clock counts as an edit.
 */
public final class Revisions {
    private static final JsonMapper JSON =
            JsonMapper.builder().enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED).build();

    private Revisions() {}

    static String of(PodSource source, RuntimeRequest request) {
        ObjectNode asked = program(source);
        add(asked, "resources", source.resources());
        add(asked, "nodeSelector", source.nodeSelector());
        add(asked, "tolerations", source.tolerations());
        add(asked, "runtime", new RuntimeRequest(request.clock().fixedPart(), request.loopbackOnly()).toAnnotations());
        // In a copy, no network means the snapshot's, which may not be Cluster.
        if (source.copies() || source.network() == Network.INTERNET) {
            add(asked, "network", source.network());
        }
        return digest(asked);
    }

    /** Covers only what a saved sandbox cannot take on. */
    static String ofTemplate(PodSource source) {
        return digest(program(source));
    }

    private static ObjectNode program(PodSource source) {
        ObjectNode asked = JSON.createObjectNode();
        add(asked, "image", source.image());
        add(asked, "command", source.command());
        add(asked, "env", source.env());
        add(asked, "podTemplate", source.podTemplate());
        add(asked, "snapshot", source.fromSnapshot());
        add(asked, "sandbox", source.fromSandbox());
        return asked;
    }

    public static String digest(JsonNode asked) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(JSON.writeValueAsBytes(asked));
            return HexFormat.of().formatHex(digest, 0, 8);
        } catch (JsonProcessingException | NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void add(ObjectNode asked, String field, @Nullable Object value) {
        JsonNode tree = JSON.valueToTree(value);
        if (tree.isTextual() || !tree.isEmpty()) {
            asked.set(field, tree);
        }
    }
}

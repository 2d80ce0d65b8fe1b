package dev.sandglass.api.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.sandglass.api.node.Names;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Cuts an object's JSON down to what controller and agent decide on. Anyone who may create an object can fill it with a
 * megabyte, so these name what stays, and bound that too.
 */
public final class Trims {
    /** Room for the longest report, and for the other annotations. */
    private static final int MAX_ANNOTATION_BYTES = 48 << 10;

    private static final int MAX_PART_BYTES = 8 << 10;
    private static final int MAX_TEXT_LENGTH = 4 << 10;
    private static final List<String> PROBES = List.of("livenessProbe", "readinessProbe", "startupProbe");

    private Trims() {}

    /** Keeps only Sandglass's own labels and annotations. Returns false if owners or finalizers had to go too. */
    public static boolean metadata(ObjectNode object) {
        if (!(object.get("metadata") instanceof ObjectNode metadata)) {
            return true;
        }
        metadata.remove("managedFields");
        keepOwn(metadata.path("labels"), MAX_PART_BYTES);
        keepOwn(metadata.path("annotations"), MAX_ANNOTATION_BYTES);
        boolean allOwners = keepFirst(metadata.path("ownerReferences"));
        return keepFirst(metadata.path("finalizers")) && allOwners;
    }

    /** What is left cannot be written back, or made into a template. */
    public static void pod(ObjectNode pod) {
        metadata(pod);
        if (pod.get("spec") instanceof ObjectNode spec) {
            spec.retain(
                    "nodeName",
                    "runtimeClassName",
                    "restartPolicy",
                    "terminationGracePeriodSeconds",
                    "overhead",
                    "resources",
                    "nodeSelector",
                    "affinity",
                    "initContainers",
                    "containers");
            edit(spec.path("affinity"), affinity -> affinity.retain("nodeAffinity"));
            dropIfLarge(spec, "overhead", "resources", "nodeSelector", "affinity");
            for (String list : List.of("initContainers", "containers")) {
                spec.path(list).forEach(container -> edit(container, Trims::container));
            }
        }
        shortenTexts(pod.path("status"));
    }

    private static void container(ObjectNode container) {
        container.retain(
                "name", "restartPolicy", "resources", "lifecycle", "livenessProbe", "readinessProbe", "startupProbe");
        dropIfLarge(container, "resources");
        PROBES.forEach(probe -> actions(container.path(probe)));
        container.path("lifecycle").forEach(Trims::actions);
    }

    /** Of a probe or a hook, the kind of action matters, and the command by which the node knows a hook. */
    private static void actions(JsonNode handler) {
        handler.forEach(action -> edit(action, fields -> dropIfLarge(fields.retain("command"), "command")));
    }

    /** Cuts every text in a tree to a length that no message of ours reaches. */
    public static JsonNode shortenTexts(JsonNode node) {
        if (node instanceof ObjectNode object) {
            object.properties().forEach(field -> field.setValue(shortenTexts(field.getValue())));
        } else if (node instanceof ArrayNode list) {
            for (int i = 0; i < list.size(); i++) {
                list.set(i, shortenTexts(list.get(i)));
            }
        } else if (node.isTextual() && node.textValue().length() > MAX_TEXT_LENGTH) {
            return TextNode.valueOf(node.textValue().substring(0, MAX_TEXT_LENGTH));
        }
        return node;
    }

    /** Changes a part, if it is there and an object. */
    public static void edit(JsonNode part, Consumer<ObjectNode> change) {
        if (part instanceof ObjectNode object) {
            change.accept(object);
        }
    }

    private static void dropIfLarge(ObjectNode object, String... fields) {
        for (String field : fields) {
            if (Specs.sizeOf(object.path(field)) > MAX_PART_BYTES) {
                object.remove(field);
            }
        }
    }

    private static void keepOwn(JsonNode entries, int maxBytes) {
        int room = maxBytes;
        for (var all = entries.properties().iterator(); all.hasNext(); ) {
            Map.Entry<String, JsonNode> entry = all.next();
            String key = entry.getKey();
            int size = key.length() + entry.getValue().asText().length();
            boolean own = key.startsWith(Names.PREFIX) || key.contains("." + Names.PREFIX);
            // No other long one may take the report's room.
            if (own && size <= room && (size <= MAX_PART_BYTES || key.equals(Names.REPORT_ANNOTATION))) {
                room -= size;
            } else {
                all.remove();
            }
        }
    }

    private static boolean keepFirst(JsonNode list) {
        int count = list.size();
        int used = 0;
        if (list instanceof ArrayNode entries) {
            int kept = 0;
            while (kept < count && (used += Specs.sizeOf(entries.get(kept))) <= MAX_PART_BYTES) {
                kept++;
            }
            while (entries.size() > kept) {
                entries.remove(entries.size() - 1);
            }
        }
        return list.size() == count;
    }
}

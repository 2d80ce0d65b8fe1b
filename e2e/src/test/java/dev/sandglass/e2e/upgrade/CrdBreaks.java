package dev.sandglass.e2e.upgrade;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Finds where a CRD may refuse, drop or change something that an earlier one took. */
final class CrdBreaks {
    /** Elsewhere the controller refuses an unknown key. Here it hands it to the pod, so manifests have such keys. */
    private static final String PASSED_ON = ".spec.podTemplate.spec";

    private final List<String> found = new ArrayList<>();

    private CrdBreaks() {}

    /** One line for each break. */
    static List<String> between(JsonNode released, JsonNode current) {
        CrdBreaks breaks = new CrdBreaks();
        breaks.compareDefinitions(released.at("/metadata/name").asText(), released.get("spec"), current.path("spec"));
        return breaks.found;
    }

    private void compareDefinitions(String name, JsonNode old, JsonNode now) {
        for (String key : List.of("group", "scope", "names/kind", "names/plural", "names/singular")) {
            requireSame(name, key, old.at("/" + key), now.at("/" + key));
        }
        requireKept(name, "short name", old.at("/names/shortNames"), now.at("/names/shortNames"));
        requireKept(name, "category", old.at("/names/categories"), now.at("/names/categories"));
        for (JsonNode version : old.path("versions")) {
            JsonNode successor = named(now.path("versions"), version);
            String where = name + "/" + version.get("name").asText();
            if (successor.path("served").asBoolean()) {
                compareVersions(where, version, successor);
            } else if (version.path("served").asBoolean()) {
                report(where, "is no longer served");
            }
        }
    }

    private void compareVersions(String where, JsonNode old, JsonNode now) {
        for (JsonNode column : old.path("additionalPrinterColumns")) {
            JsonNode successor = named(now.path("additionalPrinterColumns"), column);
            String what = "column " + column.get("name").asText();
            if (successor.isMissingNode()) {
                report(where, "lost the " + what);
            } else {
                for (String key : List.of("jsonPath", "type", "priority")) {
                    requireSame(where, what + " " + key, column.path(key), successor.path(key));
                }
            }
        }
        old.path("subresources")
                .forEachEntry((name, settings) ->
                        requireSame(where, "subresource " + name, settings, now.at("/subresources/" + name)));
        requireKept(where, "selectable field", old.path("selectableFields"), now.path("selectableFields"));
        compareSchemas(where, old.at("/schema/openAPIV3Schema"), now.at("/schema/openAPIV3Schema"));
    }

    private void compareSchemas(String path, JsonNode old, JsonNode now) {
        Set<String> keywords = new TreeSet<>();
        old.fieldNames().forEachRemaining(keywords::add);
        now.fieldNames().forEachRemaining(keywords::add);
        for (String keyword : keywords) {
            if (!old.path(keyword).equals(now.path(keyword))) {
                judgeChange(path, keyword, old.path(keyword), now.path(keyword));
            }
        }
    }

    private void judgeChange(String path, String keyword, JsonNode old, JsonNode now) {
        boolean harmless = switch (keyword) {
            case "description", "title", "example", "externalDocs" -> true;
            case "maximum", "maxLength", "maxItems", "maxProperties" -> now.isMissingNode() || isAtMost(old, now);
            case "minimum", "minLength", "minItems", "minProperties" -> now.isMissingNode() || isAtMost(now, old);
            case "enum", "pattern", "format", "multipleOf" -> now.isMissingNode();
            case "exclusiveMaximum", "exclusiveMinimum" -> !now.asBoolean();
            case "nullable", "x-kubernetes-preserve-unknown-fields" -> !old.asBoolean();
            default -> false;
        };
        if (harmless) {
            return;
        }
        if (keyword.equals("properties")) {
            compareFields(path, old, now);
        } else if (keyword.equals("required")) {
            lacking(now, old).forEach(field -> report(path, "now requires " + field));
        } else if (keyword.equals("x-kubernetes-validations")) {
            compareRules(path, old, now);
        } else if (keyword.equals("enum") && old.isArray()) {
            requireKept(path, "enum value", old, now);
        } else if (Set.of("items", "additionalProperties").contains(keyword) && old.isObject() && now.isObject()) {
            compareSchemas(path + "[*]", old, now);
        } else {
            // Also the end of every keyword that this class does not know, so that none passes unseen.
            requireSame(path, keyword, old, now);
        }
    }

    private void compareFields(String path, JsonNode old, JsonNode now) {
        old.forEachEntry((field, schema) -> {
            if (now.has(field)) {
                compareSchemas(path + "." + field, schema, now.get(field));
            } else {
                report(path, "lost the field " + field);
            }
        });
        now.fieldNames().forEachRemaining(field -> {
            if (!old.has(field) && path.contains(PASSED_ON)) {
                report(path, "now has a schema for " + field);
            }
        });
    }

    private void compareRules(String path, JsonNode old, JsonNode now) {
        List<String> known = old.valueStream().map(CrdBreaks::condition).toList();
        now.valueStream()
                .map(CrdBreaks::condition)
                .filter(rule -> !known.contains(rule))
                .forEach(rule -> report(path, "has the new rule " + rule));
    }

    /** A rule without its messages, which may change. */
    private static String condition(JsonNode rule) {
        return rule.get("rule").asText().strip().replace('\n', ' ')
                + (rule.path("optionalOldSelf").asBoolean() ? " (also on creation)" : "");
    }

    private void requireSame(String where, String what, JsonNode old, JsonNode now) {
        if (!old.equals(now)) {
            report(where, "changed %s from %s to %s".formatted(what, show(old), show(now)));
        }
    }

    private void requireKept(String where, String what, JsonNode old, JsonNode now) {
        lacking(old, now).forEach(value -> report(where, "lost the " + what + " " + value));
    }

    private void report(String where, String what) {
        found.add(where + " " + what);
    }

    private static boolean isAtMost(JsonNode low, JsonNode high) {
        return low.isNumber() && high.isNumber() && low.decimalValue().compareTo(high.decimalValue()) <= 0;
    }

    private static List<String> lacking(JsonNode wanted, JsonNode present) {
        return wanted.valueStream()
                .filter(value -> present.valueStream().noneMatch(value::equals))
                .map(CrdBreaks::show)
                .toList();
    }

    private static JsonNode named(JsonNode list, JsonNode like) {
        return list.valueStream()
                .filter(entry -> entry.path("name").equals(like.get("name")))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    private static String show(JsonNode value) {
        return value.isMissingNode() ? "nothing" : value.isTextual() ? value.asText() : value.toString();
    }
}

package dev.sandglass.api.spec;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Iterator;

/**
 * Reads JSON, and drops what is nested far deeper than any valid spec. The API server stores 10,000 levels in an
 * unknown field, and copying those would overflow the stack. The field itself stays, to be refused.
 */
public final class ShallowTreeDeserializer extends JsonDeserializer<JsonNode> {
    private static final int MAX_DEPTH = 32;

    @Override
    public JsonNode deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        JsonNode tree = context.readTree(parser);
        trim(tree, MAX_DEPTH);
        return tree;
    }

    private static void trim(JsonNode node, int depthLeft) {
        for (Iterator<JsonNode> children = node.elements(); children.hasNext(); ) {
            JsonNode child = children.next();
            if (depthLeft == 0) {
                children.remove();
            } else {
                trim(child, depthLeft - 1);
            }
        }
    }
}

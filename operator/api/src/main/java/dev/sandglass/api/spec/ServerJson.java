package dev.sandglass.api.spec;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.KubernetesResource;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads whatever the API server can store, since one object that cannot be read stops a watch or a list for all.
 *
 * <p>The server takes names of any length, and 10,000 levels in an unknown field or in any object's managed fields.
 * Jackson refuses those, and copying or printing them would overflow the stack. So what is nested far deeper than anything
 * valid is read as empty. The field itself stays, to be refused.
 */
public final class ServerJson {
    static final int MAX_DEPTH = 64;

    private ServerJson() {}

    /** It knows no kinds by name, since loading the classes of all costs time and megabytes. Register any that is watched. */
    public static KubernetesSerialization serialization() {
        return forWatches(new KubernetesSerialization(new ObjectMapper(new ShallowFactory()), false));
    }

    /** For a client that holds many objects. It knows these types, and trims all that it reads of them, but nothing that it writes. */
    public static KubernetesSerialization trimming(Map<Class<?>, Consumer<ObjectNode>> trims) {
        ObjectMapper mapper = new ObjectMapper(new ShallowFactory()).registerModule(new TrimmingModule(trims));
        KubernetesSerialization trimming = new KubernetesSerialization(mapper, false) {
            // Fabric8 sends a copy of what it is given. A second mapper for that would hold megabytes of its own.
            @Override
            public <T> T clone(T resource) {
                try {
                    return mapper.readerFor(resource.getClass())
                            .withAttribute(TrimmingModule.KEEP_WHOLE, true)
                            .readValue(mapper.writeValueAsBytes(resource));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
        trims.keySet().forEach(type -> trimming.registerKubernetesResource(type.asSubclass(KubernetesResource.class)));
        return forWatches(trimming);
    }

    /** A watch tells by a Status that it has fallen behind. */
    private static KubernetesSerialization forWatches(KubernetesSerialization serialization) {
        serialization.registerKubernetesResource(Status.class);
        return serialization;
    }

    @SuppressWarnings("serial")
    private static final class ShallowFactory extends JsonFactory {
        ShallowFactory() {
            setStreamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build());
        }

        // Fabric8 reads all JSON as a stream, text too.
        @Override
        public JsonParser createParser(InputStream in) throws IOException {
            return new ShallowParser(super.createParser(in));
        }
    }

    private static final class ShallowParser extends JsonParserDelegate {
        ShallowParser(JsonParser parser) {
            super(parser);
        }

        @Override
        public @Nullable JsonToken nextToken() throws IOException {
            JsonToken current = currentToken();
            boolean tooDeep = current != null
                    && current.isStructStart()
                    && getParsingContext().getNestingDepth() > MAX_DEPTH;
            return tooDeep ? skipChildren().currentToken() : super.nextToken();
        }
    }
}

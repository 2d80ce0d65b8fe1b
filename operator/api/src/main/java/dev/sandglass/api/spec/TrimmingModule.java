package dev.sandglass.api.spec;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;

/** Edits the JSON of each object of some types just before it is bound, one object of a list at a time. */
@SuppressWarnings("serial")
final class TrimmingModule extends SimpleModule {
    /** The key of an attribute with which a reader trims nothing. */
    static final Object KEEP_WHOLE = new Object();

    TrimmingModule(Map<Class<?>, Consumer<ObjectNode>> trims) {
        setDeserializerModifier(new BeanDeserializerModifier() {
            @Override
            public JsonDeserializer<?> modifyDeserializer(
                    DeserializationConfig config, BeanDescription type, JsonDeserializer<?> plain) {
                Consumer<ObjectNode> trim = trims.get(type.getBeanClass());
                return trim == null ? plain : new Trimming(plain, trim);
            }
        });
    }

    private static final class Trimming extends DelegatingDeserializer {
        private final Consumer<ObjectNode> trim;

        Trimming(JsonDeserializer<?> plain, Consumer<ObjectNode> trim) {
            super(plain);
            this.trim = trim;
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> plain) {
            return new Trimming(plain, trim);
        }

        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            if (context.getAttribute(KEEP_WHOLE) != null) {
                return super.deserialize(parser, context);
            }
            JsonNode tree = context.readTree(parser);
            Trims.edit(tree, trim);
            try (JsonParser trimmed = tree.traverse(parser.getCodec())) {
                trimmed.nextToken();
                return super.deserialize(trimmed, context);
            }
        }
    }
}

package dev.sandglass.e2e.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives a test the {@link Example} of a page that holds these words, and so counts that example as tested. */
@Target(ElementType.PARAMETER)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(From.Resolver.class)
public @interface From {
    String page();

    String with();

    final class Resolver implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.isAnnotated(From.class);
        }

        @Override
        public Example resolveParameter(ParameterContext parameter, ExtensionContext context) {
            From from = parameter.findAnnotation(From.class).orElseThrow();
            try {
                return Example.find(from.page(), from.with());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}

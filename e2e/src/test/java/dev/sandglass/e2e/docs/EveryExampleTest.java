package dev.sandglass.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;

class EveryExampleTest {
    @Test
    void everyExampleIsGivenToATest() throws IOException {
        List<Example> untested = new ArrayList<>(Example.all());
        untested.removeIf(example -> example.language().equals("text"));
        untested.removeAll(notRun());
        for (From from : claims()) {
            untested.remove(Example.find(from.page(), from.with()));
        }

        assertThat(untested)
                .as("examples that no test takes with @From; see \"Examples in the manual\" in docs/development.md")
                .isEmpty();
    }

    @Test
    void blocksAreFoundWithoutALanguageAndInLists() {
        assertThat(Example.parse("page", "# Title\n```\none\n```\n\n- item\n  ```sh\n  two\n    three\n  ```\n"))
                .containsExactly(new Example("page", 2, "", "one\n"), new Example("page", 7, "sh", "two\n  three\n"));
    }

    /** These build the checkout, which a test that is part of that build cannot do. */
    private static List<Example> notRun() throws IOException {
        return List.of(
                Example.find("README.md", "make demo"),
                Example.find("docs/getting-started.md", "make up"),
                Example.find("docs/development.md", "make reload"),
                Example.find("docs/benchmarks.md", "make bench"));
    }

    private static List<From> claims() {
        return ReflectionSupport.streamAllClassesInPackage(
                        "dev.sandglass.e2e", type -> true, name -> name.matches(".*(IT|Test)"))
                .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                .filter(method -> method.isAnnotationPresent(Test.class))
                .map(Method::getParameters)
                .flatMap(Stream::of)
                .map(parameter -> parameter.getAnnotation(From.class))
                .filter(Objects::nonNull)
                .toList();
    }
}

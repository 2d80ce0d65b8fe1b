package dev.sandglass.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandglass.devtool.host.Disk;
import dev.sandglass.devtool.host.Project;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.commonmark.ext.heading.anchor.HeadingAnchorExtension;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LinksTest {
    private static final HtmlRenderer WITH_ANCHORS = HtmlRenderer.builder()
            .extensions(List.of(HeadingAnchorExtension.create()))
            .build();

    @ParameterizedTest
    @MethodSource("dev.sandglass.e2e.docs.Example#pages")
    void everyRelativeLinkResolves(Path page) throws IOException {
        assertThat(brokenLinks(page)).as("broken links in %s", page).isEmpty();
    }

    @Test
    void indexListsEveryPage() throws IOException {
        Path index = Project.find().resolve("docs/README.md");
        List<Path> listed = new ArrayList<>(List.of(index));
        relativeLinks(index).forEach(link -> listed.add(target(index, link)));

        assertThat(listed).containsAll(Example.pages());
    }

    @Test
    void missingFilesAndHeadingsAreFound(@TempDir Path folder) throws IOException {
        Disk.write(folder.resolve("other.md"), "## 1. The `node`'s file\n\n```sh\n# comment\n```\n");
        Path page = Disk.write(folder.resolve("guides/page.md"), """
                # Title

                [a](#title) [b](../other.md#1-the-nodes-file) [c](https://example.com/none) `[d](code.md)`
                [e](other.md) [f](#none) [over two
                lines](../other.md#comment)
                """);

        assertThat(brokenLinks(page)).map(URI::toString).containsExactly("other.md", "#none", "../other.md#comment");
    }

    private static List<URI> brokenLinks(Path page) throws IOException {
        List<URI> broken = new ArrayList<>();
        for (URI link : relativeLinks(page)) {
            Path target = target(page, link);
            if (!Files.exists(target) || (link.getFragment() != null && !hasHeading(target, link.getFragment()))) {
                broken.add(link);
            }
        }
        return broken;
    }

    private static List<URI> relativeLinks(Path page) throws IOException {
        List<URI> links = new ArrayList<>();
        parse(page).accept(new AbstractVisitor() {
            @Override
            public void visit(Link link) {
                links.add(URI.create(link.getDestination()));
            }
        });
        links.removeIf(URI::isAbsolute);
        return links;
    }

    private static Path target(Path page, URI link) {
        return link.getPath().isEmpty()
                ? page
                : page.resolveSibling(link.getPath()).normalize();
    }

    private static boolean hasHeading(Path page, String anchor) throws IOException {
        return WITH_ANCHORS.render(parse(page)).contains(" id=\"" + anchor + "\">");
    }

    private static Node parse(Path page) throws IOException {
        return Parser.builder().build().parse(Files.readString(page));
    }
}

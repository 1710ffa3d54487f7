package io.holdfast.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LinksTest {
    private final Map<String, List<String>> anchorsByPage = new HashMap<>();

    @Test
    void everyRelativeLinkAndAnchorResolves() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Page page : Page.all()) {
            brokenLinks(page).forEach(link -> broken.add(page.name() + " -> " + link));
        }

        assertThat(broken).isEmpty();
    }

    @Test
    void missingFilesAndHeadingsAreFound() throws IOException {
        Page page = new Page("docs/page.md", """
                ## `connect` or *using*?

                [a](#connect-or-using), [b](#connect), [c](usage.md#errors), [d](usage.md#erorrs), [e](../examples),
                [f](https://example.com/nowhere.md), ![g](nowhere.svg)

                | In a table |
                |---|
                | [h](README.md) |
                """);

        assertThat(brokenLinks(page))
                .containsExactlyInAnyOrder("#connect", "usage.md#erorrs", "nowhere.svg", "README.md");
    }

    private List<String> brokenLinks(Page page) throws IOException {
        List<String> broken = new ArrayList<>();
        anchorsByPage.put(page.name(), page.anchors());
        for (String destination : page.destinations()) {
            URI target = URI.create(page.name()).resolve(destination);
            if (!target.isAbsolute() && !exists(target.getPath(), target.getFragment())) {
                broken.add(destination);
            }
        }
        return broken;
    }

    private boolean exists(String file, String anchor) throws IOException {
        if (!anchorsByPage.containsKey(file)) {
            boolean found = Files.exists(Page.ROOT.resolve(file));
            if (!found || anchor == null || !file.endsWith(".md")) {
                return found;
            }
            anchorsByPage.put(file, Page.read(file).anchors());
        }
        return anchor == null || anchorsByPage.get(file).contains(anchor);
    }
}

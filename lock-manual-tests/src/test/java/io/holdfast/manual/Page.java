package io.holdfast.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TableCell;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** One Markdown file. Its name is its path from the top of the repository. */
record Page(String name, String text) {
    static final Path ROOT = Path.of("..");

    private static final Parser MARKDOWN = Parser.builder()
            .extensions(List.of(TablesExtension.create()))
            .includeSourceSpans(IncludeSourceSpans.BLOCKS)
            .build();

    /** A fenced block, and the line of its opening fence. */
    record Snippet(String page, int line, String code) {}

    static Page read(String name) throws IOException {
        return new Page(name, Files.readString(ROOT.resolve(name)));
    }

    static List<Page> all() throws IOException {
        List<Page> pages = new ArrayList<>(List.of(read("README.md")));
        try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
            for (Path file : files.sorted().toList()) {
                if (file.toString().endsWith(".md")) {
                    pages.add(read("docs/" + file.getFileName()));
                }
            }
        }
        return pages;
    }

    List<Snippet> snippets(String language) {
        return find(FencedCodeBlock.class, MARKDOWN.parse(text))
                .filter(block -> language.equalsIgnoreCase(block.getInfo()))
                .map(block -> new Snippet(name, block.getSourceSpans().get(0).getLineIndex() + 1, block.getLiteral()))
                .toList();
    }

    /** The code spans in the first column of every table. */
    List<String> firstColumnCode() {
        return find(TableCell.class, MARKDOWN.parse(text))
                .filter(cell -> cell.getPrevious() == null)
                .flatMap(cell -> find(Code.class, cell))
                .map(Code::getLiteral)
                .toList();
    }

    /** Where its links and images point. */
    List<String> destinations() {
        Node document = MARKDOWN.parse(text);
        return Stream.concat(
                        find(Link.class, document).map(Link::getDestination),
                        find(Image.class, document).map(Image::getDestination))
                .toList();
    }

    /** The anchors that a code host gives its headings. */
    List<String> anchors() {
        IdGenerator ids = IdGenerator.builder().build();
        return find(Heading.class, MARKDOWN.parse(text))
                .map(heading -> ids.generateId(words(heading).collect(Collectors.joining())))
                .toList();
    }

    private static Stream<String> words(Node node) {
        if (node instanceof Text plain) {
            return Stream.of(plain.getLiteral());
        }
        return node instanceof Code code
                ? Stream.of(code.getLiteral())
                : children(node).flatMap(Page::words);
    }

    private static Stream<Node> children(Node node) {
        return Stream.iterate(node.getFirstChild(), Objects::nonNull, Node::getNext);
    }

    private static <T extends Node> Stream<T> find(Class<T> type, Node node) {
        return type.isInstance(node)
                ? Stream.of(type.cast(node))
                : children(node).flatMap(child -> find(type, child));
    }
}

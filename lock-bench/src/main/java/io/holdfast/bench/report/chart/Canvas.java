package io.holdfast.bench.report.chart;

import java.awt.Color;
import java.awt.RenderingHints;
import java.awt.geom.RoundRectangle2D;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.OutputKeys;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.apache.batik.svggen.SVGGeneratorContext;
import org.apache.batik.svggen.SVGGraphics2D;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** Draws panels, two abreast, into one SVG. It has a white ground of its own, so it reads on a dark page too. */
public final class Canvas extends SVGGraphics2D {
    private static final int ABREAST = 2;

    private final List<Integer> textWidths = new ArrayList<>();

    private Canvas(SVGGeneratorContext context) {
        super(context, false);
        setRenderingHint(RenderingHints.KEY_FRACTIONALMETRICS, RenderingHints.VALUE_FRACTIONALMETRICS_ON);
    }

    /** {@code comment} heads the file. */
    public static String toSvg(List<Panel> panels, String comment) {
        try {
            SVGGeneratorContext context =
                    SVGGeneratorContext.createDefault(DocumentBuilderFactory.newDefaultNSInstance()
                            .newDocumentBuilder()
                            .getDOMImplementation()
                            .createDocument(SVG_NAMESPACE_URI, "svg", null));
            context.setComment(comment);
            context.setPrecision(1);
            Transformer writer = TransformerFactory.newDefaultInstance().newTransformer();
            writer.setOutputProperty(OutputKeys.OMIT_XML_DECLARATION, "yes");
            StringWriter svg = new StringWriter();
            writer.transform(new DOMSource(new Canvas(context).picture(panels)), new StreamResult(svg));
            return svg + "\n";
        } catch (ParserConfigurationException | TransformerException e) {
            throw new IllegalStateException("The JDK's XML writer failed.", e);
        }
    }

    private Element picture(List<Panel> panels) {
        int[] tops = new int[(panels.size() + ABREAST - 1) / ABREAST + 1];
        for (int i = 0; i < panels.size(); i++) {
            int row = i / ABREAST;
            tops[row + 1] = Math.max(tops[row + 1], tops[row] + panels.get(i).height());
        }
        int width = Math.min(ABREAST, panels.size()) * Panel.WIDTH;
        int height = tops[tops.length - 1];
        setPaint(Color.WHITE);
        fill(new RoundRectangle2D.Double(0, 0, width, height, 12, 12));
        for (int i = 0; i < panels.size(); i++) {
            panels.get(i).draw(this, i % ABREAST * Panel.WIDTH, tops[i / ABREAST]);
        }
        Element root = getRoot();
        root.setAttribute("width", Integer.toString(width));
        root.setAttribute("height", Integer.toString(height));
        root.setAttribute("viewBox", "0 0 " + width + " " + height);
        fitTexts(root.getElementsByTagName("text"));
        return root;
    }

    @Override
    public void drawString(String text, float x, float y) {
        textWidths.add(getFontMetrics().stringWidth(text));
        super.drawString(text, x, y);
    }

    /** The reader's fonts are not those that the layout measured, so each text is told how wide it has to be. */
    private void fitTexts(NodeList texts) {
        for (int i = 0; i < textWidths.size(); i++) {
            Element text = (Element) texts.item(i);
            text.setAttribute("font-family", "DejaVu Sans,Verdana,sans-serif");
            text.setAttribute("textLength", textWidths.get(i).toString());
            text.setAttribute("lengthAdjust", "spacingAndGlyphs");
        }
    }
}

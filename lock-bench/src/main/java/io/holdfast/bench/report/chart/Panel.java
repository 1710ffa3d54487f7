package io.holdfast.bench.report.chart;

import java.awt.Color;
import java.awt.Font;
import java.awt.geom.Rectangle2D;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.title.TextTitle;
import org.jfree.chart.ui.HorizontalAlignment;
import org.jfree.chart.ui.RectangleInsets;

/** One plot under its title. It is narrow enough to be read on a phone without shrinking much. */
public final class Panel {
    static final int WIDTH = 400;
    static final Color INK = new Color(0x1f2328);
    static final Color MUTED = new Color(0x59636e);

    private static final int LINE_HEIGHT = 16;
    private static final int TITLE_LETTERS = 44;
    private static final int CAPTION_LETTERS = 60;

    private final String title;
    private final JFreeChart chart;
    private final int height;

    Panel(String title, String caption, CategoryPlot plot, boolean legend, int plotHeight) {
        this.title = title;
        chart = new JFreeChart(null, Fonts.TITLE, plot, legend);
        chart.setBackgroundPaint(null);
        chart.setPadding(new RectangleInsets(10, 10, 4, 14));
        chart.setTitle(text(title, Fonts.TITLE, INK));
        chart.addSubtitle(0, text(caption, Fonts.SMALL, MUTED));
        if (legend) {
            chart.getLegend().setItemFont(Fonts.SMALL);
            chart.getLegend().setItemPaint(INK);
            chart.getLegend().setItemLabelPadding(new RectangleInsets(2, 3, 2, 10));
        }
        int captionLines = caption.lines()
                .mapToInt(line -> 1 + line.length() / CAPTION_LETTERS)
                .sum();
        int lines = 1 + title.length() / TITLE_LETTERS + captionLines + (legend ? 1 : 0);
        height = plotHeight + lines * LINE_HEIGHT + 50;
    }

    private static TextTitle text(String text, Font font, Color color) {
        TextTitle title = new TextTitle(text, font);
        title.setPaint(color);
        title.setHorizontalAlignment(HorizontalAlignment.LEFT);
        title.setTextAlignment(HorizontalAlignment.LEFT);
        return title;
    }

    public String title() {
        return title;
    }

    int height() {
        return height;
    }

    void draw(Canvas canvas, int left, int top) {
        chart.draw(canvas, new Rectangle2D.Double(left, top, WIDTH, height));
    }
}

"""Reading labels and values back out of a matplotlib figure, from its geometry."""

import numpy as np
from matplotlib.collections import LineCollection, QuadMesh


def _unwrapped(text):
    return " ".join(text.replace("-\n", "-").split())


def flat(text):
    return _unwrapped(text.get_text())


def title(axes):
    return _unwrapped(axes.get_title("left"))


def words(figure):
    """The title, the notes and whatever else stands outside the axes."""
    return " ".join(map(flat, figure.texts))


def _label(axes, y):
    return _unwrapped(axes.yaxis.get_major_formatter()(round(y), round(y)))


def bars(figure):
    """Each bar's length and interval by its panel, its label and its name in the legend."""
    legend = figure.legends[0] if figure.legends else None
    fills = {}
    if legend:
        pairs = zip(legend.legend_handles, legend.get_texts(), strict=True)
        fills = {(patch.get_facecolor(), patch.get_hatch()): flat(text) for patch, text in pairs}
    found = {}
    for axes in figure.axes:
        intervals = {round(line.get_ydata()[0], 4): tuple(line.get_xdata()) for line in axes.lines}
        texts = {round(text.xy[1], 4): text.get_text() for text in axes.texts}
        left, right = axes.get_xlim()
        for bar in axes.patches:
            y, length = round(bar.get_y() + bar.get_height() / 2, 4), bar.get_width()
            key = title(axes), _label(axes, y), fills.get((bar.get_facecolor(), bar.get_hatch()))
            assert key not in found, f"{key} has two bars"
            assert bar.get_x() == 0 and left <= length <= right
            assert float(texts[y].split()[0].strip("%*").replace(",", "")) == length
            found[key] = (length, *intervals.get(y, (None, None)))
    return found


def cells(figure):
    """Each cell's value by its panel, its row and its column. Its shade and its text agree."""
    found = {}
    for axes in figure.axes:
        [mesh] = [each for each in axes.collections if isinstance(each, QuadMesh)]
        shades, columns = mesh.get_array(), axes.get_xticklabels()
        assert shades.count() == len(axes.texts)
        for text in axes.texts:
            x, y = text.get_position()
            assert float(text.get_text().replace(",", "")) == shades[y, x]
            found[title(axes), _label(axes, y), flat(columns[x])] = shades[y, x]
    return found


def _segments(axes):
    collections = (each for each in axes.collections if isinstance(each, LineCollection))
    return [segment for each in collections for segment in each.get_segments()]


def ranges(figure):
    """The label and the ends of each line, and the ends of the band behind each label."""
    [axes] = figure.axes
    lines = [(_label(axes, y), low, high) for (low, y), (high, _) in _segments(axes)]
    bands = {
        _label(axes, band.get_center()[1]): (band.get_x(), band.get_x() + band.get_width())
        for band in axes.patches
    }
    return sorted(lines), bands


def trends(figure):
    """Each point's height and interval by its panel and its place."""
    found = {}
    for axes in figure.axes:
        intervals = {x: (low, high) for (x, low), (_, high) in _segments(axes)}
        [line] = axes.lines
        for x, y in line.get_xydata():
            if not np.isnan(y):
                found[title(axes), x] = (y, *intervals.get(x, (None, None)))
    return found


def overflowing(figure):
    """The labels that leave the figure, or that touch a neighbour on their axis."""
    figure.draw_without_rendering()
    page, faults = figure.bbox.padded(1), []
    groups = [[*filter(flat, figure.texts), *(t for x in figure.legends for t in x.get_texts())]]
    for axes in figure.axes:
        left, right = axes.get_xlim()
        across = [t for t in axes.get_xticklabels() if left <= t.get_position()[0] <= right]
        groups += [axes.get_yticklabels(), across, axes.texts]
    for texts in groups:
        boxes = [(text, text.get_window_extent().padded(-1)) for text in texts if flat(text)]
        for index, (text, box) in enumerate(boxes):
            inside = page.contains(*box.min) and page.contains(*box.max)
            if not inside or any(box.overlaps(other) for _, other in boxes[index + 1 : index + 3]):
                faults.append(flat(text))
    return faults

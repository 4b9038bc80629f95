"""A chart as its titles and a table of the values that it plots."""

from typing import NamedTuple

from markitai.document import BOLD, Block, Paragraph, Row, Span, Table
from markitai.readers.ooxml.graphics import plain_lines, plain_paragraphs
from markitai.readers.ooxml.names import TRUE, attribute, child, integer, local_name
from markitai.readers.ooxml.package import Element, Package
from markitai.readers.sheets.number_formats import formatter

type Points = dict[int, str]


class _Series(NamedTuple):
    name: str
    categories: Points
    values: Points


def chart_blocks(package: Package, part: str) -> list[Block]:
    space = package.optional_xml(part)
    if space is None:
        return []
    date1904 = attribute(child(space, "{*}date1904"), "val") in TRUE
    blocks: list[Block] = []
    if title := _text(child(space, "{*}chart", "{*}title")):
        blocks.append(Paragraph([Span(title, BOLD)]))
    category_title, value_titles = _axis_titles(space)
    groups: list[list[_Series]] = []
    for series in _all_series(space, date1904):
        if groups and (not series.categories or series.categories == groups[-1][0].categories):
            groups[-1].append(series)
        else:
            groups.append([series])
    axis_titles = value_titles if groups else [category_title, *value_titles]
    if caption := ", ".join(filter(None, axis_titles)):
        blocks.append(Paragraph([caption]))
    blocks += (_table(group, category_title) for group in groups)
    if not groups and (ranges := dict.fromkeys(cells.text for cells in space.iter("{*}f"))):
        # Generated workbooks leave the values in the cells alone.
        blocks.append(Paragraph([f"Chart: {', '.join(filter(None, ranges))}"]))
    for labels in space.iter("{*}dLbl"):
        typed = (line for line in plain_lines(labels) if "[" not in line)  # not "[VALUE]" fields
        blocks += (Paragraph([line]) for line in typed)
    if (shapes := package.related_xml(part, "chartUserShapes")) is not None:
        blocks += plain_paragraphs(shapes)
    return blocks


def _text(holder: Element | None) -> str:
    if holder is None:
        return ""
    cached = (value.text or "" for value in holder.iter("{*}v"))
    return " ".join(plain_lines(holder) or cached).strip()


def _axis_titles(space: Element) -> tuple[str, list[str]]:
    axes = list(space.iter("{*}catAx", "{*}dateAx", "{*}valAx", "{*}serAx", "{*}axis"))
    # A scatter chart has two value axes, and x comes first.
    axes.sort(key=lambda axis: local_name(axis) not in ("catAx", "dateAx"))
    titles = [_text(child(axis, "{*}title")) for axis in axes] or [""]
    return titles[0], titles[1:]


def _all_series(space: Element, date1904: bool) -> list[_Series]:
    found: list[_Series] = []
    shared_data = {data.get("id"): data for data in space.iterfind("{*}chartData/{*}data")}
    for series in space.iterfind("{*}chart/{*}plotArea/*/*"):
        kind = local_name(series)
        if kind not in ("ser", "series"):
            continue
        # Waterfalls, funnels and the other charts of Office 2016 keep their data apart.
        data = shared_data.get(attribute(child(series, "{*}dataId"), "val"), series)
        name = _text(child(series, "{*}tx")) or f"Series {len(found) + 1}"
        categories: Points = {}
        for source in data.iterchildren("{*}cat", "{*}xVal", "{*}strDim"):
            categories = _points(source, date1904)
        for source in data.iterchildren("{*}val", "{*}yVal", "{*}numDim", "{*}bubbleSize"):
            label = f"{name} (size)" if local_name(source) == "bubbleSize" else name
            if values := _points(source, date1904):
                found.append(_Series(label, categories, values))
    return found


def _points(source: Element, date1904: bool) -> Points:
    levels = list(source.iter("{*}lvl")) or [source]
    is_text = local_name(source) == "strDim" or any(
        True for _ in source.iter("{*}strRef", "{*}strLit", "{*}multiLvlStrRef")
    )
    code = source.findtext(".//{*}formatCode") or levels[0].get("formatCode") or "General"
    layers: list[Points] = []
    for level in levels:
        layers.append({})
        for point in level.iter("{*}pt"):
            text = (point[0].text if len(point) else point.text) or ""
            if not is_text:
                text = _shown(text, point.get("formatCode", code), date1904)
            layers[-1][integer(point.get("idx"))] = text
    points = layers[0]
    for groups in layers[1:]:  # an outer label is stored for the first point that it covers
        group = ""
        for index in sorted(points):
            group = groups.get(index, group)
            points[index] = f"{group} / {points[index]}" if group else points[index]
    return points


def _shown(text: str, code: str, date1904: bool) -> str:
    try:
        return formatter(code, date1904)(float(text))
    except ValueError:
        return text


def _table(group: list[_Series], category_title: str) -> Table:
    columns = [(series.name, series.values) for series in group]
    if group[0].categories or category_title:
        columns.insert(0, (category_title or "Category", group[0].categories))
    indexes = sorted({index for _, points in columns for index in points})
    rows: list[Row] = [[name for name, _ in columns]]
    rows += ([points.get(index, "") for _, points in columns] for index in indexes)
    return Table(rows)

"""Mathematics as LaTeX, from KaTeX, MathJax, MediaWiki and plain MathML."""

import re

from markitai.readers.html.dom import FORMULA, Node, ancestors, attribute, replace, text_of

_WRAPPER = re.compile(r"\b(?:katex|katex-display|mwe-math-element|MathJax\w*)(?:\s|$)")
_DELIMITED = re.compile(r"\\\((.{1,2000}?)\\\)|\\\[(.{1,4000}?)\\\]|\$\$(.{1,4000}?)\$\$", re.S)
_COMMANDS = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ∑∏∫∮∞∂∇±∓×÷⋅·≤≥≠≈≡∼∝→←⇒⇔∈∉⊂⊆∪∩∅∀∃¬∧∨…⋯ℏ",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "  # noqa: SIM905
        "tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega sum prod "
        "int oint infty partial nabla pm mp times div cdot cdot leq geq neq approx equiv sim "
        "propto to leftarrow Rightarrow Leftrightarrow in notin subset subseteq cup cap emptyset "
        "forall exists neg land lor ldots cdots hbar".split(),
        strict=True,
    )
)
_SYMBOLS = str.maketrans(
    {symbol: f"\\{name} " for symbol, name in _COMMANDS.items()}
    | {special: f"\\{special}" for special in "{}%#&$_"}
    | {"−": "-", "\\": r"\backslash ", "\u2061": "", "\u2062": "", "\u2063": "", "′": "'"}
)
_FUNCTIONS = re.compile(r"(?:arc)?(?:sin|cos|tan)h?|log|ln|exp|lim|min|max|det|sup|inf")
_ACCENTS = {"^": "hat", "ˆ": "hat", "¯": "bar", "‾": "bar", "~": "tilde", "˙": "dot", r"\to": "vec"}
_LAYOUTS = {
    "mfrac": (2, r"\frac{{{0}}}{{{1}}}"),
    "mroot": (2, r"\sqrt[{1}]{{{0}}}"),
    "msup": (2, "{0}^{{{1}}}"),
    "msub": (2, "{0}_{{{1}}}"),
    "munder": (2, "{0}_{{{1}}}"),
    "mover": (2, "{0}^{{{1}}}"),
    "msubsup": (3, "{0}_{{{1}}}^{{{2}}}"),
    "munderover": (3, "{0}_{{{1}}}^{{{2}}}"),
}


def mark_formulas(found: list[Node]) -> None:
    """Replace `math` elements and MathJax's scripts, with their rendered twins, by one element."""
    for node in found:
        if node.tag == "script":
            latex, display = node.text(), "display" in attribute(node, "type")
            while (twin := node.prev) is not None and _is_rendering(twin):
                twin.decompose(recursive=False)
        else:
            annotation = node.css_first('annotation[encoding*="tex" i]')
            latex = annotation.text() if annotation else attribute(node, "alttext") or _latex(node)
            display = attribute(node, "display") == "block"
            for wrapper in list(ancestors(node, 4)):
                if _is_rendering(wrapper):
                    node = wrapper
                    display = display or "display" in attribute(wrapper, "class").lower()
        latex = latex.strip()
        if latex.startswith(r"{\displaystyle") and latex.endswith("}"):
            latex = latex[len(r"{\displaystyle") : -1].strip()
        replace(node, FORMULA, latex, display="block" if display else "inline")


def _is_rendering(node: Node) -> bool:
    if not node.is_element_node:
        return False
    return node.tag == "mjx-container" or _WRAPPER.search(attribute(node, "class")) is not None


def split_delimited(text: str) -> list[tuple[str, bool | None]]:
    """Split at TeX delimiters. Each piece comes with None for prose, else its display mode."""
    pieces: list[tuple[str, bool | None]] = []
    end = 0
    for match in _DELIMITED.finditer(text):
        group = match.lastindex or 1
        pieces += [(text[end : match.start()], None), (match[group].strip(), group > 1)]
        end = match.end()
    return [*pieces, (text[end:], None)]


def _latex(node: Node) -> str:
    tag = node.tag or ""
    if tag in ("mi", "mn", "mo"):
        text = text_of(node)
        return f"\\{text} " if _FUNCTIONS.fullmatch(text) else text.translate(_SYMBOLS)
    if tag in ("mtext", "ms"):
        return rf"\text{{{node.text().translate(_SYMBOLS)}}}"
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    children = [child for child in node.iter() if child.is_element_node]
    parts = [_latex(child) for child in children]
    if tag in _LAYOUTS and len(parts) == _LAYOUTS[tag][0]:
        parts = [part.strip() for part in parts]
        if tag == "mover" and parts[1] in _ACCENTS:
            return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
        if tag.startswith("msu") and children[0].tag not in ("mi", "mn", "mo"):
            parts[0] = f"{{{parts[0]}}}"
        return _LAYOUTS[tag][1].format(*parts)
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts).strip()}}}"
    if tag == "mfenced":
        opening, closing = node.attrs.get("open", "(") or "", node.attrs.get("close", ")") or ""
        return opening.translate(_SYMBOLS) + ",".join(parts) + closing.translate(_SYMBOLS)
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if tag == "mtr" else "").join(parts) if parts else text_of(node)

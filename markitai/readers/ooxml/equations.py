"""Office Math (ECMA-376 22.1) as LaTeX."""

import re
import unicodedata
from collections.abc import Callable

from markitai.readers.ooxml.names import FALSE, A, M, W, child, local_name
from markitai.readers.ooxml.package import Element


def _commands(listing: str) -> dict[str, str]:
    return {entry[0]: f"\\{entry[1:]} " for entry in listing.split()}


_OPERATORS = _commands(
    "∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ⋁bigvee ⋀bigwedge ⨁bigoplus "
    "⨂bigotimes ⨀bigodot"
)
_CHARACTERS = str.maketrans(
    _commands(
        "αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa "
        "λlambda μmu µmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi "
        "φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi "
        "ΨPsi ΩOmega ±pm ∓mp ×times ÷div ·cdot ⋅cdot ∙cdot ∘circ ≤leq ≥geq ≠neq ≈approx ≡equiv "
        "∼sim ≃simeq ≅cong ∝propto ≪ll ≫gg ∞infty ∂partial ∇nabla ∈in ∉notin ∋ni ⊂subset ⊃supset "
        "⊆subseteq ⊇supseteq ∪cup ∩cap ∅emptyset ∀forall ∃exists ¬neg ∧wedge ∨vee ⊕oplus ⊗otimes "
        "→rightarrow ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ↦mapsto "
        "↑uparrow ↓downarrow …ldots ⋯cdots ⋮vdots ⋱ddots ℏhbar ℓell ∠angle ⊥perp ∥parallel ∣mid "
        "∖setminus ∴therefore ∵because ⟨langle ⟩rangle 〈langle 〉rangle ⌊lfloor ⌋rfloor ⌈lceil "
        "⌉rceil ‖Vert \\backslash ~sim"
    )
    | _OPERATORS
    | {special: "\\" + special for special in "{}%#$&_"}
    | {"−": "-", "–": "-", "∗": "*", "′": "'", "″": "''", "°": r"{}^{\circ}", "^": r"\hat{}"}
    | {letter: rf"\mathbb{{{plain}}}" for letter, plain in zip("ℝℕℤℚℂ", "RNZQC", strict=True)}
    | dict.fromkeys("\u2061\u2062\u2063\u200b", "")
    | dict.fromkeys("\xa0\u2003\n", " ")
)
_TEXT_CHARACTERS = str.maketrans(
    {special: "\\" + special for special in "{}%#$&_"} | {"\\": r"\textbackslash ", "\n": " "}
)
_ACCENTS = _commands(
    "\u0300grave \u0301acute \u0302hat \u0303tilde \u0304bar \u0305bar \u0306breve \u0307dot "
    "\u0308ddot \u030ccheck \u20d7vec \u20d6overleftarrow \u20dbdddot \u20e1overleftrightarrow"
)
_ALPHABETS = {
    "double-struck": "mathbb",
    "script": "mathcal",
    "fraktur": "mathfrak",
    "sans-serif": "mathsf",
    "monospace": "mathtt",
}
_FUNCTION = re.compile(
    r"(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan|cot)h|cot|sec|csc|log|ln|lg|exp|lim(?:sup|inf)?"
    r"|max|min|sup|inf|det|dim|gcd|arg|deg|ker|Pr"
)
_TYPED_FUNCTION = re.compile(r"(?<![A-Za-z\\])(sin|cos|tan|log|ln|exp)(?![A-Za-z])")
_MATHEMATICAL_LETTER = re.compile("[\U0001d400-\U0001d7ffℎ]")  # as PowerPoint stores variables
_ONE_SYMBOL = re.compile(r"\w|\d+|\\[A-Za-z]+")
_NEEDLESS_SPACE = re.compile(r"(?<=[A-Za-z]) +(?=[_^{}])")


def latex(equation: Element) -> str:
    return _NEEDLESS_SPACE.sub("", _content(equation))


def _content(parent: Element | None) -> str:
    if parent is None:
        return ""
    parts = []
    for element in parent:
        name = local_name(element)
        if name in _STRUCTURES:
            parts.append(_STRUCTURES[name](element))
        elif not name.endswith("Pr") and name not in ("del", "moveFrom"):
            parts.append(_content(element))
    return "".join(parts).strip()


def _part(element: Element, name: str) -> str:
    return _content(child(element, M + name))


def _setting(element: Element, name: str, default: str) -> str:
    found = child(element, f"{element.tag}Pr", M + name)
    return default if found is None else found.get(M + "val", "")


def _is_on(element: Element, name: str) -> bool:
    return _setting(element, name, "0") not in FALSE


def _run(run: Element) -> str:
    if child(run, W + "rPr", W + "vanish") is not None:
        return ""
    text = "".join(piece.text or "" for piece in run.iter(M + "t", W + "t", A + "t"))
    text = _MATHEMATICAL_LETTER.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    if _FUNCTION.fullmatch(text):
        return f"\\{text} "
    if _is_on(run, "nor") or run.tag != M + "r":
        return rf"\text{{{text.translate(_TEXT_CHARACTERS)}}}" if text else ""
    written = _TYPED_FUNCTION.sub(r"\\\1 ", text.translate(_CHARACTERS))
    if not text.isalpha():
        return written
    weight = _setting(run, "sty", "i")
    command = _ALPHABETS.get(_setting(run, "scr", ""))
    if not command and text.isascii():
        command = {"b": "mathbf", "p": "mathrm" if len(text) > 1 else None}.get(weight)
    return f"\\{command}{{{written}}}" if command else written


def _base(element: Element) -> str:
    base = _part(element, "e")
    return base if _ONE_SYMBOL.fullmatch(base) else f"{{{base}}}"


def _scripts(element: Element) -> str:
    scripts = (("_", _part(element, "sub")), ("^", _part(element, "sup")))
    return "".join(f"{sign}{{{script}}}" for sign, script in scripts if script)


def _fraction(element: Element) -> str:
    above, below = _part(element, "num"), _part(element, "den")
    command = r"\genfrac{}{}{0pt}{}" if _setting(element, "type", "") == "noBar" else r"\frac"
    return f"{command}{{{above}}}{{{below}}}"


def _radical(element: Element) -> str:
    degree = "" if _is_on(element, "degHide") else _part(element, "deg")
    return rf"\sqrt{f'[{degree}]' if degree else ''}{{{_part(element, 'e')}}}"


def _large_operator(element: Element) -> str:
    sign = _setting(element, "chr", "∫") or "∫"
    return f"{sign.translate(_CHARACTERS)}{_scripts(element)}{{{_part(element, 'e')}}}"


def _delimited(element: Element) -> str:
    opening, closing = (
        _setting(element, name, usual).translate(_CHARACTERS) or "."
        for name, usual in (("begChr", "("), ("endChr", ")"))
    )
    separator = _setting(element, "sepChr", "|").translate(_CHARACTERS)
    inside = separator.join(map(_content, element.iterchildren(M + "e")))
    return rf"\left{opening}{inside}\right{closing}"


def _function(element: Element) -> str:
    return f"{_part(element, 'fName')}{{{_part(element, 'e')}}}"


def _limit(element: Element, sign: str, command: str) -> str:
    base, limit = _part(element, "e"), _part(element, "lim")
    if _FUNCTION.fullmatch(base[1:]) or base.startswith((r"\underbrace", r"\overbrace")):
        return f"{base}{sign}{{{limit}}}"
    return f"\\{command}{{{limit}}}{{{base}}}"


def _grouped(element: Element) -> str:
    sign, base = _setting(element, "chr", "⏟"), _part(element, "e")
    side = "over" if _setting(element, "pos", "bot") == "top" else "under"
    if sign in "⏞⏟":
        return f"\\{'over' if sign == '⏞' else 'under'}brace{{{base}}}"
    return f"\\{side}set{{{sign.translate(_CHARACTERS)}}}{{{base}}}"


def _accented(element: Element) -> str:
    command = _ACCENTS.get(_setting(element, "chr", ""), r"\hat")
    return f"{command}{{{_part(element, 'e')}}}"


def _barred(element: Element) -> str:
    side = "over" if _setting(element, "pos", "bot") == "top" else "under"
    return f"\\{side}line{{{_part(element, 'e')}}}"


def _matrix(element: Element) -> str:
    rows = (
        " & ".join(map(_content, row.iterchildren(M + "e")))
        for row in element.iterchildren(M + "mr")
    )
    return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"


def _equation_array(element: Element) -> str:
    # Here an ampersand marks where the lines align.
    lines = (_content(line).replace(r"\&", "&") for line in element.iterchildren(M + "e"))
    return r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}"


_STRUCTURES: dict[str, Callable[[Element], str]] = {
    "r": _run,
    "f": _fraction,
    "rad": _radical,
    "nary": _large_operator,
    "d": _delimited,
    "func": _function,
    "groupChr": _grouped,
    "acc": _accented,
    "bar": _barred,
    "m": _matrix,
    "eqArr": _equation_array,
    "limLow": lambda element: _limit(element, "_", "underset"),
    "limUpp": lambda element: _limit(element, "^", "overset"),
    "sPre": lambda element: "{}" + _scripts(element) + _base(element),
    "borderBox": lambda element: rf"\boxed{{{_part(element, 'e')}}}",
    "phant": lambda element: "" if _setting(element, "show", "1") in FALSE else _part(element, "e"),
} | dict.fromkeys(("sSub", "sSup", "sSubSup"), lambda element: _base(element) + _scripts(element))

from hypothesis import given
from hypothesis import strategies as st

from markitai.readers.pdf.spacing import restore_spaces
from tests.pdf.pages import append_content, new_pdf, reading

words = st.lists(st.text("abé漢", min_size=1, max_size=5), min_size=1, max_size=6)


def blocks_of(texts):
    return [{"lines": [{"spans": [{"text": text} for text in texts]}]}]


@given(st.lists(st.tuples(words, st.sampled_from(["", " "])), min_size=1, max_size=5))
def test_each_span_gets_its_spaces_back(spans):
    spaced = [" ".join(own) + gap for own, gap in spans]
    blocks = blocks_of(["".join(own) for own, _ in spans])
    assert restore_spaces(blocks, "".join(spaced) + "\n\n")
    assert blocks == blocks_of(spaced)


def test_passes_that_disagree_are_refused():
    assert not restore_spaces(blocks_of(["tide"]), "ti me\n")
    assert not restore_spaces(blocks_of(["tide"]), "ti\nde\n")
    assert not restore_spaces(blocks_of(["tide"]), "ti de s\n")


def test_a_page_from_tex_has_its_words_apart():
    pdf = new_pdf()
    pdf.set_metadata({"producer": "pdfTeX-1.40"})
    append_content(pdf[0], b"BT /helv 11 Tf 72 500 Td [(Low) -300 (water) -300 (today.)] TJ ET")
    pdf[0].set_contents(pdf[0].get_contents()[-1])
    assert reading(pdf).markdown == "Low water today."

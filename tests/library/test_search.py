import pytest
from hypothesis import given
from hypothesis import strategies as st

from markitai.library.budget import as_json

FILLER = "".join(f"## Topic {n}\n\nNothing of note is said here.\n\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("The policies were renewed.", "policy renewal"),
        ("Der Preis für Übernachtungen.", "ubernachtung"),
        ("It cost 1,234,567 in all.", "1234567"),
        ("Call `get_user` first.", "get_user"),
        ("本契約の解約には三か月前の通知が必要です。", "解約の通知は？"),
        ("软件包的描述很短。", "短"),
        ("请使用Debian工具。", "debian"),
        ("계약을 해지하려면 통지가 필요합니다.", "계약 해지"),
        ("Компания начала работу.", "компании"),
        ("कंपनी की नीति बदल गई।", "नीति"),
        ("To be or not to be.", "to be"),
        ("Panels can be customized.", "customise"),
    ],
)
def test_other_forms_of_a_word_are_found(desk, text, query):
    desk.add(f"{FILLER}## Wanted\n\n{text}\n\n{FILLER}")
    best = desk.search(query)["results"][0]
    assert (best["heading_path"], best["line"]) == ("Wanted", 123)
    assert text in best["markdown"]


def test_a_section_beats_its_entry_in_the_contents(desk):
    contents = "".join(f"Refund policy . . . . . . . . {page}  \n" for page in range(9))
    desk.add(f"# Contents\n\n{contents}\n# Refund policy\n\nThirty days.\n\n{FILLER}")
    assert desk.search("refund policy")["results"][0]["heading_path"] == "Refund policy"


def test_a_row_comes_with_its_header(desk):
    rows = "".join(f"| A-{number} | {number * 3} |\n" for number in range(3000))
    desk.add(f"| Part | Price |\n| --- | --- |\n{rows}")
    for fields in ({"query": "price of part A-2718"}, {"query": "A-2718", "exact": True}):
        best = desk.search(**fields)["results"][0]
        assert best["markdown"] == "| Part | Price |\n| --- | --- |\n| A-2718 | 8154 |"
        assert best["line"] == 2721


def test_a_very_wide_row_keeps_the_columns_asked_for(desk):
    names = ["Name", *(f"Measure number {n}" for n in range(300)), "Turnover"]
    lines = [names, ["---"] * 302, ["Acme", *["1"] * 300, "987"], ["Other", *["2"] * 301]]
    desk.add("".join(f"| {' | '.join(cells)} |\n" for cells in lines))
    reply = desk.search("Acme turnover")
    header, _, row = reply["results"][0]["markdown"].split("\n")
    assert (
        header.endswith("| Turnover |") and row.startswith("| Acme |") and row.endswith("| 987 |")
    )
    assert reply["results"][0]["columns_left_out"] > 200
    assert len(as_json(reply)) <= 5000


def test_exact_is_literal_but_for_markup(desk):
    texts = ["POST the orders", "**POST** /orders", "GET /orders", "my\\_name", "a <=> b"]
    desk.add("".join(f"# {number}\n\n{text}\n\n" for number, text in enumerate(texts)))
    for query, wanted in [("POST /orders", "1"), ("my_name", "3"), ("<=>", "4"), ("y_nam", "3")]:
        results = desk.search(query, exact=True)["results"]
        assert [hit["heading_path"] for hit in results] == [wanted]


def test_cursors_reach_every_literal_once(desk):
    desk.add("| n | state |\n|-|-|\n" + "".join(f"| {n} | overdue |\n" for n in range(230)))
    lines, cursor = [], None
    while cursor or not lines:
        reply = desk.search("overdue", exact=True, cursor=cursor)
        assert len(as_json(reply)) <= 5000
        lines += (hit["line"] for hit in reply["results"])
        cursor = reply["next_cursor"]
    assert lines == list(range(3, 233))


def test_tags_narrow_a_search(desk):
    desk.add("---\ntags: [Legal, hr]\n---\nNotice period.\n", "a.md")
    desk.add("---\ntitle: legal\ntags: illegal\n---\nNotice period.\n", "b.md")
    assert [hit["file"] for hit in desk.search("notice", tag="legal")["results"]] == ["a.md"]


@given(st.text("ab1,é漢字 \"'*()-:^%_\\[]AND", min_size=1, max_size=12).filter(str.strip))
def test_any_query_stays_text(new_desk, query):
    desk = new_desk()
    desk.add(f"Top.\n\n```\nx{query}x\n```\n")
    desk.search(query)
    assert desk.search(query, exact=True)["results"][0]["line"] == 4


@pytest.mark.parametrize("query", ["shipping address", "address", "shippingAddress"])
def test_a_camel_case_name_is_found_whole_and_by_its_words(desk, query):
    desk.add(f"{FILLER}## Wanted\n\nSet `shippingAddress` first.\n\n{FILLER}")
    reply = desk.search(query)
    assert reply["results"][0]["heading_path"] == "Wanted" and "words_not_found" not in reply
    assert desk.search("ingAddr", exact=True)["results"][0]["heading_path"] == "Wanted"


def test_signs_after_a_name_count(desk):
    desk.add(f"# A\n\nUse C here.\n\n# B\n\nUse C# here.\n\n# D\n\nUse C++ here.\n\n{FILLER}")
    best = [desk.search(query)["results"][0]["heading_path"] for query in ("c#", "C++")]
    assert best == ["B", "D"]


def test_a_passage_beats_the_index_at_the_back(desk):
    entries = "".join(f"refund policy {letter}, 12, 40-41  \n" for letter in "abcdefgh")
    desk.add(f"# Terms\n\nA refund is our policy.\n\n{FILLER}# Back\n\n{entries}")
    assert desk.search("refund policy")["results"][0]["heading_path"] == "Terms"


def test_no_text_is_shown_twice(desk):
    first = "The okapi lives in forests. " + "It is shy and seldom seen. " * 19
    desk.add(f"# Okapi\n\n{first}\n\nAn okapi eats leaves.\n\n{FILLER}")
    assert as_json(desk.search("okapi")).count("eats leaves") == 1


def test_a_search_that_finds_nothing_says_how_to_go_on(desk):
    desk.add("---\ntags: [legal/leases]\n---\nNotice period.\n")
    assert "outline" in desk.search("zebra")["note"]
    assert "without exact" in desk.search("period notice", exact=True)["note"]
    untagged = desk.search("notice", tag="leg")
    assert "tag" in untagged["note"] and "words_not_found" not in untagged
    assert "note" not in desk.search("notice", tag="legal")

"""Retries, failover, cost, caps and the cache, through real litellm."""

import asyncio
import json
import subprocess
import sys

import pytest

from markitai.document import Document, PageStart, Paragraph
from markitai.passes.llm.cache import AnswerCache
from tests.llm.provider import SUMMARY, Reply
from tests.support import options

pytestmark = pytest.mark.anyio

PRICES = {"openai/gpt-4o-mini": 0.00021, "anthropic/claude-haiku-4-5": 0.0015}  # of one answer
protocols = pytest.mark.parametrize("model", PRICES)


def scan(chunks):
    """A document that is sent whole, in that many requests."""
    lines = [Paragraph([f"Line {n} of the ledger. " * 50]) for n in range(chunks * 9)]
    return [PageStart(1, ocr=True), *lines]


def warnings(enhancement):
    return [notice.text() for notice in enhancement.document.notices]


@protocols
async def test_an_answer_gives_a_description_tags_and_its_cost(enhance, provider, model, capfd):
    done = await enhance(model_list=[provider.entry(model)])
    assert done.document.metadata == SUMMARY | {"tags": ["sales", "annual-report"]}
    assert (done.error, done.cache_hit, warnings(done)) == (None, False, [])
    assert done.usage.cost_usd == pytest.approx(PRICES[model])
    assert done.usage.pricing()["cost_status"] == "complete"
    assert provider.requests[0].path in ("/chat/completions", "/v1/messages")
    assert capfd.readouterr() == ("", "")


@protocols
@pytest.mark.parametrize(
    ("first", "paid"),
    [
        (Reply(status=429), 1),
        (Reply(status=500), 1),
        (Reply("Certainly! Here is the text."), 2),
        (Reply({"edits": "none"}), 2),
        (Reply(raw=b"<html>Bad gateway"), 1),
    ],
)
async def test_a_passing_fault_is_retried_and_paid_for(enhance, provider, model, first, paid):
    provider.script = [first, Reply()]
    done = await enhance(model_list=[provider.entry(model)])
    assert done.error is None
    assert len(provider.requests) == done.usage.as_json()["requests"] == 2
    assert done.usage.cost_usd == pytest.approx(paid * PRICES[model])


@protocols
@pytest.mark.parametrize(
    ("reply", "requests", "paid", "cause"),
    [
        (Reply("bad key sk-secret-key", status=401), 1, 0, "HTTP 401"),
        (Reply(status=500), 2, 0, "HTTP 500"),
        (Reply(status=429), 2, 0, "HTTP 429"),
        (Reply("{"), 2, 2, "malformed"),
        (Reply(ending="cut"), 1, 1, "cut short"),
        (Reply(ending="refused"), 1, 1, "refused"),
    ],
)
async def test_a_lasting_fault_is_an_error(
    enhance, provider, capfd, model, reply, requests, paid, cause
):
    provider.script = [reply]
    done = await enhance(model_list=[provider.entry(model)], router_settings={"num_retries": 1})
    assert done.error.code == "LLM_FAILED"
    assert cause in done.error.message
    assert "sk-secret-key" not in done.error.message + str(warnings(done))
    assert len(provider.requests) == done.error.usage.as_json()["requests"] == requests
    assert done.usage.cost_usd == pytest.approx(paid * PRICES[model])
    assert capfd.readouterr() == ("", "")


@protocols
async def test_a_time_out_has_an_unknown_cost(enhance, provider, model):
    provider.script = [Reply(delay=30)]
    settings = {"num_retries": 0, "timeout": 0.3}
    done = await enhance(model_list=[provider.entry(model)], router_settings=settings)
    assert "timed out" in done.error.message
    assert done.usage.pricing()["cost_status"] == "unknown"


@protocols
async def test_retry_after_is_honoured(enhance, provider, model):
    provider.script = [Reply(status=429, headers={"Retry-After": "1"}), Reply()]
    await enhance(model_list=[provider.entry(model)])
    assert provider.requests[1].time - provider.requests[0].time >= 1


@pytest.mark.parametrize("status", [400, 401, 429, 500])
async def test_a_pool_fails_over_even_without_retries(enhance, provider, start_provider, status):
    broken = start_provider()
    broken.script = [Reply(status=status)]
    pool = [broken.entry(weight=1000), provider.entry("anthropic/claude-haiku-4-5")]
    done = await enhance(scan(3), model_list=pool, router_settings={"num_retries": 0})
    assert (done.error, warnings(done), len(provider.requests)) == (None, [], 3)
    assert broken.requests


async def test_a_fallback_group_is_asked_only_after_a_failure(enhance, provider, start_provider):
    spare = start_provider()
    settings = {
        "model_list": [provider.entry(), spare.entry(group="spare")],
        "router_settings": {"fallbacks": [{"default": ["spare"]}]},
    }
    provider.script = [Reply(), Reply(status=401)]
    await enhance(**settings)
    assert not spare.requests
    done = await enhance([Paragraph(["Other sales."])], **settings)
    assert (done.error, len(spare.requests)) == (None, 1)


async def test_a_server_that_rejects_schemas_is_asked_without(enhance, provider):
    def picky(request):
        rejects = "response_format" in request.body
        return Reply("response_format is unavailable", status=400) if rejects else Reply()

    provider.script = [picky]
    done = await enhance(model_list=[provider.entry("openai/local")])
    assert (done.error, len(provider.requests)) == (None, 2)


async def test_an_unknown_price_is_said_to_be_unknown(enhance, provider):
    done = await enhance(model_list=[provider.entry("openai/local")])
    assert (done.usage.cost_usd, done.usage.pricing()["cost_status"]) == (0, "unknown")
    assert "openai/local is unknown" in warnings(done)[0]


@pytest.mark.parametrize("price", [0, 1e-5])
async def test_a_stated_price_is_used(enhance, provider, price):
    entry = provider.entry("openai/own", input_cost_per_token=price, output_cost_per_token=price)
    done = await enhance(model_list=[entry], max_cost_per_document_usd=1)
    assert done.usage.cost_usd == pytest.approx(1100 * price)
    assert (done.usage.pricing()["cost_status"], warnings(done)) == ("complete", [])


async def test_the_request_cap_counts_retries_under_concurrency(enhance, provider):
    provider.script = [Reply(), Reply(status=500, delay=0.05)]
    done = await enhance(scan(8), max_requests_per_document=5)
    assert len(provider.requests) == 5
    assert "7 of 8 chunks kept their original text" in warnings(done)[0]


async def test_the_cost_cap_holds_under_concurrency(enhance, provider):
    provider.script = [Reply(delay=0.02)]
    entry = provider.entry("openai/own", input_cost_per_token=0, output_cost_per_token=0.001)
    done = await enhance(scan(8), model_list=[entry], max_cost_per_document_usd=0.55)
    assert done.usage.cost_usd == pytest.approx(0.4)
    assert [request.body["max_tokens"] // 100 for request in provider.requests] == [5, 4, 3, 2]
    assert "max_cost_per_document_usd" in warnings(done)[0]


async def test_a_cost_cap_keeps_requests_from_a_model_with_no_price(enhance, provider):
    done = await enhance(model_list=[provider.entry("openai/local")], max_cost_per_document_usd=1)
    assert "input_cost_per_token" in done.error.message
    assert not provider.requests


async def test_documents_share_the_limit_on_concurrency(enhance, provider):
    provider.script = [Reply(delay=0.1)]
    documents = [[Paragraph([f"Sales in store {n}."])] for n in range(6)]
    await asyncio.gather(*(enhance(blocks, concurrency=2) for blocks in documents))
    assert len(provider.requests) == 6
    assert provider.most_active <= 2


@pytest.mark.parametrize(("policy", "fails"), [("fallback", False), ("fail", True)])
async def test_one_lost_chunk_fails_only_a_strict_call(enhance, provider, policy, fails):
    provider.script = [Reply(), Reply(ending="cut")]
    done = await enhance(scan(2), on_failure=policy, concurrency=1)
    assert bool(done.error) == fails
    assert "1 of 2 chunks kept their original text" in warnings(done)[0]


async def test_the_same_question_at_the_same_time_is_sent_once(enhance, provider):
    done = await asyncio.gather(*(enhance() for _ in range(4)))
    assert len(provider.requests) == 1
    assert sorted(each.cache_hit for each in done) == [False, True, True, True]


async def test_cache_settings(enhance, provider, home):
    await enhance(config={"cache": {"enabled": False}})
    await enhance(Document([Paragraph(["Secret sales."])], confidential=True))
    assert not list(home.rglob("*.sqlite"))
    for _ in range(2):
        assert not (await enhance(config={"cache": {"no_cache": True}})).cache_hit
    assert (await enhance()).cache_hit
    assert not (await enhance(model_list=[provider.entry("openai/gpt-4o")])).cache_hit


async def test_a_repeat_sends_nothing_and_does_not_import_litellm(enhance, provider):
    await enhance()
    program = """
import asyncio, json, pathlib, sys
from markitai.config import load_options
from markitai.document import Document, Paragraph
from markitai.passes.llm import Enhancer
options = load_options(overrides=json.loads(sys.argv[1])).options
document = Document([Paragraph(["Sales rose to 95000 in the north."])])
call = Enhancer().enhance(document, options, source_name="a", assets_dir=pathlib.Path())
print(asyncio.run(call).document.metadata["tags"], "litellm" in sys.modules)
"""
    config = json.dumps({"llm": {"model_list": [provider.entry(api_key="rotated")]}})
    output = subprocess.check_output([sys.executable, "-c", program, config], text=True)
    assert (output, len(provider.requests)) == ("['sales', 'annual-report'] False\n", 1)


def test_the_cache_is_bounded_and_recovers_from_damage(home):
    cache = AnswerCache(options({"cache": {"max_size_bytes": 100_000}}), confidential=False)
    for n in range(30):
        cache.put(str(n), "x" * 10_000)
        cache.get(["0"])
    (file,) = home.rglob("*.sqlite")
    assert file.stat().st_size <= 110_000
    assert set(cache.get(["0", "1", "29"])) == {"0", "29"}
    file.write_bytes(b"not a database" * 100)
    assert cache.get(["0"]) == {}
    cache.put("a", 1)
    assert cache.get(["a"]) == {"a": 1}

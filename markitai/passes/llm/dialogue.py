"""One document's questions: the cache first, then retries and failover within its caps."""

import asyncio
import json
import random
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from markitai.options import Options, RouterOptions
from markitai.passes.llm.budget import Budget, OverBudget
from markitai.passes.llm.cache import AnswerCache
from markitai.passes.llm.gateway import Gateway, Reply
from markitai.passes.llm.models import Deployment, group_order
from markitai.passes.llm.question import Question, json_schema
from markitai.passes.llm.replies import Answer
from markitai.pictures import UnreadablePicture
from markitai.result import ModelUsage, Usage

_LONGEST_WAIT = 60  # seconds, whatever Retry-After asks for
_SCHEMA = re.compile("(?i)response.?format|schema|output_(format|config)|tool")  # in a 400
_NEUTRAL = ("api_key", "weight", "rpm", "tpm")  # settings that do not change an answer


class Unanswered(NamedTuple):
    reason: str  # a clause
    capped: bool = False


type Outcome = Answer | Unanswered


class Connections:
    """What the documents on one event loop share."""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._slots: dict[int, asyncio.Semaphore] = {}
        self._gateways: dict[str, Gateway] = {}
        self._opening = asyncio.Lock()

    def slots(self, concurrency: int) -> asyncio.Semaphore:
        return self._slots.setdefault(concurrency, asyncio.Semaphore(max(concurrency, 1)))

    async def gateway(self, deployments: list[Deployment], settings: RouterOptions) -> Gateway:
        key = repr(([each.id for each in deployments], settings))
        async with self._opening:
            if key not in self._gateways:
                self._gateways[key] = await asyncio.to_thread(Gateway, deployments, settings)
        return self._gateways[key]

    async def aclose(self) -> None:
        while self._gateways:
            await self._gateways.popitem()[1].aclose()


class Dialogue:
    def __init__(
        self,
        connections: Connections,
        deployments: list[Deployment],
        options: Options,
        *,
        confidential: bool,
    ) -> None:
        self.options = options
        self.usage = Usage()
        self.budget = Budget(options.llm)
        self.cache_hits = 0
        self._connections = connections
        self._deployments = deployments
        self._pools = group_order(deployments, options)
        self._cache = AnswerCache(options, confidential=confidential)
        self._in_order = asyncio.Lock()  # threads would let later questions overtake
        self._rejected: dict[str, str] = {}  # why a deployment is not asked again

    async def can_see(self) -> bool:
        usable = [each for pool in self._pools for each in pool]
        return await asyncio.to_thread(any, (each.supports_vision for each in usable))

    async def ask(self, questions: Sequence[Question]) -> list[Outcome]:
        """Earlier questions have first claim on the budget."""
        models = sorted(
            json.dumps(
                {key: value for key, value in each.params.items() if key not in _NEUTRAL},
                sort_keys=True,
                default=str,
            )
            for each in self._deployments
        )
        keys = await asyncio.to_thread(lambda: [each.key("".join(models)) for each in questions])
        answers = await self._recall(keys)
        missing = {k: each for k, each in zip(keys, questions, strict=True) if k not in answers}
        if missing:
            settings = self.options.llm.router_settings
            gateway = await self._connections.gateway(self._deployments, settings)
            async with asyncio.TaskGroup() as group:
                tasks = {
                    key: group.create_task(self._ask_once(gateway, key, question))
                    for key, question in missing.items()
                }
            answers |= {key: task.result() for key, task in tasks.items()}
        return [answers[key] for key in keys]

    async def _recall(self, keys: list[str]) -> dict[str, Any]:
        answers = await asyncio.to_thread(self._cache.get, keys)
        self.cache_hits += len(answers)
        return answers

    async def _ask_once(self, gateway: Gateway, key: str, question: Question) -> Outcome:
        """Documents that ask the same thing at the same time, say of a logo, pay once."""
        turn = asyncio.Lock()
        if self._cache.reads:
            turn = self._connections.asking.setdefault(key, turn)
        async with turn, self._connections.slots(self.options.llm.concurrency):
            async with self._in_order:
                recalled: dict[str, Answer] = await self._recall([key])
            if recalled:
                return recalled[key]
            try:
                outcome = await self._negotiate(gateway, question)
            except OverBudget as cap:
                return Unanswered(str(cap), capped=True)
            except UnreadablePicture, OSError, ValueError, SyntaxError:  # from Pillow
                return Unanswered("the picture cannot be decoded")
            if not isinstance(outcome, Unanswered):
                await asyncio.to_thread(self._cache.put, key, outcome)
            return outcome

    async def _negotiate(self, gateway: Gateway, question: Question) -> Outcome:
        """Each able model gets a turn before any is tried again; fallback pools come last."""
        reason = "no configured model reads pictures"
        messages: list[dict[str, Any]] = []
        for pool in self._pools:
            able = {each.id: each for each in pool if each.supports_vision or not question.shots}
            tries: Counter[str] = Counter()
            ready_at: dict[str, float] = {}
            retries = self.options.llm.router_settings.num_retries
            while True:
                for name in list(able):
                    if objection := self._objection(able[name]):
                        reason = objection
                        del able[name]
                fewest = min((tries[name] for name in able), default=0)
                if not able or (fewest and retries <= 0):
                    break
                retries -= bool(fewest)
                chosen = await gateway.choose([able[n] for n in able if tries[n] == fewest])
                await asyncio.sleep(ready_at.get(chosen.id, 0) - self._connections.loop.time())
                with_schema = chosen.id not in gateway.without_schemas
                reply = await self._attempt(gateway, chosen, question, messages, with_schema)
                if not reply.problem:
                    try:
                        return question.parse(reply.text)
                    except ValueError:
                        reply.problem = f"the answer of {chosen.model} was malformed or lossy"
                elif with_schema and reply.status in (400, 422) and _SCHEMA.search(reply.problem):
                    gateway.without_schemas.add(chosen.id)
                    continue
                reason = reply.problem
                tries[chosen.id] += 1
                pause = max(reply.retry_after, 0.25 * 2**fewest * random.uniform(1, 2))
                ready_at[chosen.id] = self._connections.loop.time() + min(pause, _LONGEST_WAIT)
                if reply.advice == "give up":
                    self._rejected[chosen.id] = reason
                if reply.advice != "retry":
                    del able[chosen.id]
        return Unanswered(reason)

    def _objection(self, deployment: Deployment) -> str | None:
        if self.options.llm.max_cost_per_document_usd and not deployment.price:
            return (
                f"the price of {deployment.model} is unknown, so llm.max_cost_per_document_usd "
                "could not hold; state input_cost_per_token and output_cost_per_token for it"
            )
        return self._rejected.get(deployment.id)

    async def _attempt(
        self,
        gateway: Gateway,
        deployment: Deployment,
        question: Question,
        messages: list[dict[str, Any]],
        with_schema: bool,
    ) -> Reply:
        """`messages` is filled on first use, so no picture is encoded for a capped request."""
        facts = deployment.facts
        # A model that reasons spends the same allowance on its thoughts.
        wanted = question.max_tokens * (3 if facts.get("supports_reasoning") else 1)
        longest = deployment.params.get("max_tokens") or min(
            wanted, facts.get("max_output_tokens") or wanted
        )
        price = deployment.price or (0.0, 0.0)
        reserved, longest = await self.budget.reserve(price, question.most_input_tokens, longest)
        cost: float | None = 0.0
        try:
            if not messages:
                messages += await asyncio.to_thread(question.messages, self.options)
            schema = json_schema(question.shape) if with_schema else None
            reply = await gateway.send(deployment, messages, schema, longest)
            cost = reply.cost
        finally:
            self.budget.settle(reserved, cost)
        spend = ModelUsage(1, reply.input_tokens, reply.output_tokens, cost or 0.0, cost is None)
        snapshots = [] if cost is None else [gateway.snapshots[deployment.id]]
        self.usage.add(Usage({deployment.model: spend}, snapshots))
        return reply

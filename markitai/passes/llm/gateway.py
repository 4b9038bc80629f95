"""Everything that touches litellm: loading it safely, and making exactly one request."""

import asyncio
import logging
import os
import random
import re
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from markitai.errors import MarkitaiError
from markitai.options import RouterOptions
from markitai.passes.llm.catalog import pricing_snapshot
from markitai.passes.llm.models import Deployment

_REST_SECONDS = 30  # other models are preferred for this long after a failure


@cache
def load_litellm() -> Any:
    """Takes seconds. Left alone, litellm fetches prices, loads ./.env and prints to stdout."""
    os.environ.update(
        LITELLM_OFFLINE_MODE="true", LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_MODE="PRODUCTION"
    )
    warnings.filterwarnings("ignore", category=UserWarning, module="pydantic")  # about its types
    import litellm

    litellm.suppress_debug_info = True
    for name in ("LiteLLM", "LiteLLM Router"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    return litellm


@dataclass(slots=True)
class Reply:
    text: str = ""
    problem: str = ""  # why there is no usable text
    # After a problem: ask this model again, ask only others, or never ask this one again.
    advice: Literal["retry", "move on", "give up"] = "retry"
    status: int | None = None
    retry_after: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # None if unknown


class Gateway:
    """A Router with its own retries off: the caller must count and cap every attempt.

    Creating one blocks.
    """

    def __init__(self, deployments: Sequence[Deployment], settings: RouterOptions) -> None:
        self._timeout = settings.timeout
        self._failed_at: dict[str, float] = {}
        self.without_schemas = {
            each.id for each in deployments if not each.supports("supports_response_schema")
        }
        self.snapshots = {
            each.id: "llm.model_list" if each.states_price else pricing_snapshot()
            for each in deployments
        }
        self._secrets = sorted(
            {secret for each in deployments for secret in _secrets(each)}, key=len, reverse=True
        )
        model_list = [
            {
                "model_name": each.group,
                "litellm_params": {**each.params, "num_retries": 0, "max_retries": 0},
                "model_info": {**each.info, "id": each.id},
            }
            for each in deployments
        ]
        try:
            self._router = load_litellm().Router(
                model_list=model_list,
                routing_strategy=settings.routing_strategy,
                num_retries=0,
                max_fallbacks=0,
                disable_cooldowns=True,
                timeout=settings.timeout,
            )
        except Exception as error:  # litellm has no base class of its own
            raise MarkitaiError(
                "NO_MODEL",
                f"litellm does not accept the model settings: {self._describe(error)}.",
                "Check MODEL, or llm.model_list and llm.router_settings.",
            ) from error

    async def choose(self, pool: Sequence[Deployment]) -> Deployment:
        """The routing strategy's choice, if that is in the pool and has not just failed."""
        since = time.monotonic() - _REST_SECONDS
        pool = [each for each in pool if self._failed_at.get(each.id, since) <= since] or pool
        fallback = random.choices(pool, [each.params.get("weight", 1) for each in pool])[0]
        if len(pool) > 1:
            with suppress(Exception):  # the strategy finds every model at its rate limit
                routed = await self._router.select(fallback.group)
                return {each.id: each for each in pool}.get(routed["model_info"]["id"], fallback)
        return fallback

    async def send(
        self,
        deployment: Deployment,
        messages: list[dict[str, Any]],
        schema: dict[str, Any] | None,
        max_tokens: int,
    ) -> Reply:
        arguments: dict[str, Any] = {"max_tokens": max_tokens, "drop_params": True}
        if schema:
            wrapper = {"name": "answer", "schema": schema, "strict": True}
            arguments["response_format"] = {"type": "json_schema", "json_schema": wrapper}
        try:
            # litellm's time-out is for each read, so a dripping reply would outlast it.
            async with asyncio.timeout(self._timeout):
                response = await self._router.acompletion(deployment.id, messages, **arguments)
        except Exception as error:  # noqa: BLE001 (each provider's client raises its own)
            self._failed_at[deployment.id] = time.monotonic()
            return self._failure(deployment, error)
        return _reply(deployment, response)

    async def aclose(self) -> None:
        self._router.retire()
        await load_litellm().close_litellm_async_clients()

    def _failure(self, deployment: Deployment, error: Exception) -> Reply:
        status = getattr(error, "status_code", None)
        if isinstance(error, TimeoutError) or status == 408:
            return Reply(problem=f"{deployment.model} timed out after {self._timeout:g} s")
        reply = Reply(problem=f"{deployment.model} failed: {self._describe(error)}", status=status)
        if status and status >= 400:
            reply.problem += f" (HTTP {status})"
            reply.cost = 0.0 if deployment.price else None  # providers do not bill an error
        if status in (401, 402, 403, 404):
            reply.advice = "give up"
        elif status and 400 <= status < 500 and status not in (409, 429):
            reply.advice = "move on"
        headers = getattr(error, "litellm_response_headers", None) or {}
        with suppress(ValueError):
            reply.retry_after = float(headers.get("retry-after", 0))
        return reply

    def _describe(self, error: Exception) -> str:
        text = str(error).strip().split("\n")[0]
        for secret in self._secrets:
            text = text.replace(secret, "***")
        text = re.sub(r"(?<=://)[^/\s]*@|(?<=\w)\?\S+=\S+", "", text)
        text = re.sub(r"^(litellm\.\w+: )+|\.? Received Model Group=.*", "", text)
        return text[:300].rstrip(". ") or type(error).__name__


def _secrets(deployment: Deployment) -> list[str]:
    named = [
        value for key, value in deployment.params.items() if re.search("key|secret|token", key)
    ]
    named += deployment.params.get("extra_headers", {}).values()
    return [value for value in named if isinstance(value, str) and len(value) > 3]


def _reply(deployment: Deployment, response: Any) -> Reply:
    usage = getattr(response, "usage", None)
    reply = Reply(
        input_tokens=getattr(usage, "prompt_tokens", 0) or 0,
        output_tokens=getattr(usage, "completion_tokens", 0) or 0,
    )
    # litellm's figure allows for cached tokens and price tiers, but is 0 for an unknown model.
    if billed := response._hidden_params.get("response_cost"):
        reply.cost = float(billed)
    elif (price := deployment.price) and (reply.input_tokens or not any(price)):
        reply.cost = reply.input_tokens * price[0] + reply.output_tokens * price[1]
    if not response.choices:
        reply.problem = f"{deployment.model} sent an empty answer"
        return reply
    choice = response.choices[0]
    reply.text = choice.message.content or ""
    if choice.finish_reason == "length":
        reply.problem, reply.advice = f"the answer of {deployment.model} was cut short", "move on"
    elif choice.finish_reason == "content_filter" or getattr(choice.message, "refusal", None):
        reply.problem, reply.advice = f"{deployment.model} refused to answer", "move on"
    return reply

"""One document's caps on requests and cost."""

import asyncio

from markitai.options import LlmOptions

_FEWEST_TOKENS = 200  # no useful answer is shorter


class OverBudget(Exception):
    """Its text names the cap."""


class Budget:
    """A request reserves the most that it could cost, so no overlap can pass a cap."""

    def __init__(self, options: LlmOptions) -> None:
        self._max_requests = options.max_requests_per_document
        self._max_cost = options.max_cost_per_document_usd
        self._requests = 0
        self._in_flight = 0
        self._committed = 0.0  # spent or reserved
        self._settled = asyncio.Event()
        self._queue = asyncio.Lock()
        self.held_back = 0  # requests saved for a later step

    async def reserve(
        self, price: tuple[float, float], input_tokens: int, max_tokens: int
    ) -> tuple[float, int]:
        """The dollars reserved, and the longest answer that they pay for."""
        input_cost = input_tokens * price[0]
        async with self._queue:
            if self._max_requests and self._requests >= max(self._max_requests - self.held_back, 1):
                raise OverBudget(
                    f"llm.max_requests_per_document ({self._max_requests}) was reached"
                )
            while self._max_cost:
                left = self._max_cost - self._committed - input_cost
                if max_tokens * price[1] <= left:
                    break
                if self._in_flight:
                    self._settled.clear()
                    await self._settled.wait()
                    continue
                max_tokens = int(left / price[1]) if price[1] else 0
                if max_tokens < _FEWEST_TOKENS:
                    raise OverBudget(
                        f"a request could pass llm.max_cost_per_document_usd ({self._max_cost:g})"
                    )
                break
            reserved = input_cost + max_tokens * price[1]
            self._requests += 1
            self._in_flight += 1
            self._committed += reserved
            return reserved, max_tokens

    def settle(self, reserved: float, cost: float | None) -> None:
        """A request whose cost is unknown, such as one that timed out, keeps its reservation."""
        if cost is not None:
            self._committed += cost - reserved
        self._in_flight -= 1
        self._settled.set()

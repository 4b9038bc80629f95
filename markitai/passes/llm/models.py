"""Which models serve a conversion. Nothing here imports litellm."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from markitai.errors import MarkitaiError
from markitai.options import Options
from markitai.passes.llm.catalog import model_facts
from markitai.passes.llm.subscriptions import SUBSCRIPTIONS, is_signed_in

# Each provider's small model that reads pictures.
DEFAULT_MODELS = {
    "chatgpt": "chatgpt/gpt-6-luna",
    "github_copilot": "github_copilot/claude-haiku-5.5",
    "openai": "openai/gpt-6-luna",
    "anthropic": "anthropic/claude-haiku-5-5",
    "gemini": "gemini/gemini-flash-lite-latest",
    "deepseek": "deepseek/deepseek-flash",
    "openrouter": "openrouter/openai/gpt-6-luna",
}
_PRICE_KEYS = ("input_cost_per_token", "output_cost_per_token")
_LOGIN_NAMES = {provider: name for name, provider in SUBSCRIPTIONS.items()}


@dataclass(frozen=True)
class Deployment:
    group: str  # litellm's `model_name`
    params: Mapping[str, Any] = field(repr=False)  # litellm's `litellm_params`, with the key
    info: Mapping[str, Any] = field(default_factory=dict)  # litellm's `model_info`

    @property
    def model(self) -> str:
        return str(self.params["model"])

    @cached_property
    def id(self) -> str:
        settings = json.dumps([self.group, self.params, self.info], sort_keys=True, default=str)
        return hashlib.sha256(settings.encode()).hexdigest()[:24]

    @cached_property
    def facts(self) -> Mapping[str, Any]:
        """The first call in a process reads litellm's catalogue from disk."""
        return {**model_facts(self.model), **self.info, **self.params}

    @property
    def supports_vision(self) -> bool:
        return self.supports("supports_vision")

    def supports(self, ability: str) -> bool:
        """A model that the catalogue does not list gets the benefit of the doubt."""
        return bool(self.facts.get(ability, "litellm_provider" not in self.facts))

    @property
    def states_price(self) -> bool:
        return all(key in self.params or key in self.info for key in _PRICE_KEYS)

    @property
    def price(self) -> tuple[float, float] | None:
        """Dollars for a token in and a token out, if known."""
        if all(self.facts.get(key) is not None for key in _PRICE_KEYS):
            return float(self.facts[_PRICE_KEYS[0]]), float(self.facts[_PRICE_KEYS[1]])
        return None


class _Unusable(Exception):
    """Why one model cannot be called."""


def resolve_models(options: Options) -> list[Deployment]:
    """`llm.model_list`, else `MODEL`, else every subscription and key that is found."""
    entries = list(options.llm.model_list)
    if not entries:
        named = (options.variable("MODEL") or "").strip()
        models = [named] if named else [DEFAULT_MODELS[p] for p in detected_providers(options)]
        entries = [{"litellm_params": {"model": model}} for model in models]
    found: dict[str, Deployment] = {}
    reasons = []
    for entry in entries:
        try:
            deployment = _deployment(entry, options)
            found[deployment.id] = deployment
        except _Unusable as reason:
            reasons.append(str(reason))
    if not found:
        cause = "; ".join(dict.fromkeys(reasons)) or "none is configured"
        raise MarkitaiError(
            "NO_MODEL",
            f"Enhancement needs a model, but {cause}.",
            "Set MODEL (provider/name) and the provider's key, such as OPENAI_API_KEY; or fill "
            "llm.model_list in the configuration; or run `markitai auth login chatgpt` (or "
            "copilot). To convert without a model, pass `llm: false`.",
        )
    return list(found.values())


def detected_providers(options: Options) -> list[str]:
    def is_ready(provider: str) -> bool:
        if provider in _LOGIN_NAMES:
            return is_signed_in(provider)
        return bool(options.variable(f"{provider.upper()}_API_KEY"))

    return list(filter(is_ready, DEFAULT_MODELS))


def group_order(deployments: list[Deployment], options: Options) -> list[list[Deployment]]:
    """The pool to ask first, then each of its `router_settings.fallbacks`."""
    rules = {
        group: list(spares)
        for rule in options.llm.router_settings.fallbacks
        for group, spares in rule.items()
    }
    groups = list(dict.fromkeys(deployment.group for deployment in deployments))
    spare = {name for names in rules.values() for name in names}
    first = ["default"] if "default" in groups else [name for name in groups if name not in spare]
    then = [name for group in (*(first or rules), "*") for name in rules.get(group, ())]
    tiers = [first, *([name] for name in dict.fromkeys(then) if name not in first)]
    pools = ([each for each in deployments if each.group in names] for names in tiers)
    return [pool for pool in pools if pool] or [deployments]


def _deployment(entry: Mapping[str, Any], options: Options) -> Deployment:
    stated = entry.get("litellm_params")
    if not isinstance(stated, Mapping) or not isinstance(stated.get("model"), str):
        raise _Unusable("an entry of llm.model_list has no litellm_params.model")
    params = {key: _expand(value, options) for key, value in stated.items() if value is not None}
    model = params["model"]
    if params.get("weight") == 0:
        raise _Unusable(f"{model} has weight 0")
    provider = model.partition("/")[0] if "/" in model else params.get("custom_llm_provider")
    if not (provider := provider or model_facts(model).get("litellm_provider")):
        raise _Unusable(f'"{model}" names no provider, as in openai/{model}')
    if provider.startswith("ollama"):
        params.setdefault("num_ctx", 8192)  # its default context would cut a chunk short, silently
    if provider not in _LOGIN_NAMES:
        _add_credentials(params, provider, options)
    elif not is_signed_in(provider):
        raise _Unusable(f"{model} needs `markitai auth login {_LOGIN_NAMES[provider]}`")
    info = {
        key: value for key, value in (entry.get("model_info") or {}).items() if value is not None
    }
    return Deployment(str(entry.get("model_name") or "default"), params, info)


def _add_credentials(params: dict[str, Any], provider: str, options: Options) -> None:
    """litellm would look these up itself, but it cannot see what .env files hold."""
    prefix = provider.upper().removesuffix("_CHAT")
    base = options.variable(f"{prefix}_API_BASE") or options.variable(f"{prefix}_BASE_URL")
    if base:
        params.setdefault("api_base", base)
    if key := options.variable(f"{prefix}_API_KEY"):
        params.setdefault("api_key", key)
    if provider in DEFAULT_MODELS and not params.get("api_key"):
        if not params.get("api_base"):
            raise _Unusable(f"{params['model']} needs {prefix}_API_KEY")
        params["api_key"] = "keyless"  # a local server wants none, but the client insists


def _expand(value: Any, options: Options) -> Any:
    if isinstance(value, Mapping):
        return {key: _expand(inner, options) for key, inner in value.items()}
    if isinstance(value, str) and value.startswith("env:"):
        if not (found := options.variable(value[4:])):
            raise _Unusable(f"the variable {value[4:]} is not set")
        return found
    return value

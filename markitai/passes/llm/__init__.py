"""Enhancement by a language model, which proposes changes but cannot change the facts."""

from markitai.passes.llm.enhancement import Enhancement, Enhancer

__all__ = ["Enhancement", "Enhancer"]

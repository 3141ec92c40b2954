"""Answers a question from the shop's handbook."""

from __future__ import annotations

from pathlib import Path

from model import complete
from search import search

OWN_PROMPT = Path(__file__).with_name("answer.md").read_text(encoding="utf-8")


def answer(question: str, prompts: dict[str, str] | None = None) -> dict[str, object]:
    """Whetstone passes the version of the prompt that it is evaluating. In production the file is used."""
    passages = search(question)
    sources = [passage.source for passage in passages]
    return {
        "output": complete((prompts or {}).get("answer", OWN_PROMPT), question, passages),
        "context": passages,
        "tool_calls": [{"name": "search", "arguments": {"query": question}, "result": sources}],
    }

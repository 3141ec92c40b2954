"""Finds passages of the handbook by the words that they share with a question."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

COMMON = "a|an|and|are|can|do|does|for|how|i|in|is|it|my|of|on|the|there|to|what|when|you"


@dataclass
class Passage:
    source: str
    text: str


def read_handbook() -> list[Passage]:
    markdown = (Path(__file__).parents[1] / "data" / "handbook.md").read_text(encoding="utf-8")
    sections = [section.split("\n", 1) for section in markdown.split("\n## ")[1:]]
    return [Passage(source, text.strip()) for source, text in sections]


HANDBOOK = read_handbook()


def keywords(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall("[a-z]+", text.lower()) if not re.fullmatch(COMMON, word)}


def shared_words(question: str, passage: Passage) -> int:
    return len(keywords(question) & keywords(f"{passage.source} {passage.text}"))


def search(question: str) -> list[Passage]:
    return sorted(HANDBOOK, key=lambda passage: -shared_words(question, passage))[:3]

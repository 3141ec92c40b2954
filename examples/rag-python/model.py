"""Asks the model that BOT_MODEL names, or else a stand-in that needs no key."""

from __future__ import annotations

import json
import os
import re
from urllib.request import Request, urlopen

from search import Passage, shared_words


def complete(prompt: str, question: str, passages: list[Passage]) -> str:
    model = os.environ.get("BOT_MODEL")
    if not model:
        return stand_in(prompt, question, passages)
    quoted = "\n".join(f"[{passage.source}] {passage.text}" for passage in passages)
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": f"{quoted}\n\n{question}"}]
    request = Request(
        os.environ.get("BOT_BASE_URL", "https://api.openai.com/v1") + "/chat/completions",
        json.dumps({"model": model, "messages": messages}).encode(),
        {"Authorization": f"Bearer {os.environ.get('BOT_API_KEY', '')}", "Content-Type": "application/json"},
    )
    with urlopen(request) as response:
        return str(json.load(response)["choices"][0]["message"]["content"])


def stand_in(prompt: str, question: str, passages: list[Passage]) -> str:
    """Repeats the best passage. It follows two kinds of instruction: to skip archived passages, and to admit ignorance."""
    if re.search("archived|outdated|out of date", prompt, re.IGNORECASE):
        passages = [passage for passage in passages if "archived" not in passage.source]
    admits_ignorance = re.search("(don.t|do not) know", prompt, re.IGNORECASE)
    if not passages or (admits_ignorance and shared_words(question, passages[0]) < 2):
        return "I don't know."
    return passages[0].text

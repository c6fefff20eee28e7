"""Keeps the peers' and references' answers between runs, in the file that BOLTZKIT_BENCH_CACHE names.

An entry is known by its case and budget alone, so delete the file when a case or a peer changes.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from bench.everyday.problem import Score


class Answer(NamedTuple):
    score: Score
    method: str
    optimal: bool = False  # Proved so, or the best known.
    seconds: float = 0  # Of the processor, without tuning.


class Cache:
    def __init__(self, may_compute: bool) -> None:
        name = os.environ.get("BOLTZKIT_BENCH_CACHE")
        self._path = Path(name) if name else None
        self._may_compute = may_compute
        self._entries: dict[str, Any] = {}

    def _reload(self) -> None:
        """Another run may be filling the same file."""
        if self._path and self._path.exists():
            self._entries |= json.loads(self._path.read_text())

    def get(self, key: str, compute: Callable[[], Answer]) -> Answer | None:
        self._reload()
        if key not in self._entries:
            if not self._may_compute:
                return None
            self._store(key, compute())
        score, *rest = self._entries[key]
        return Answer(Score(*score), *rest)

    def _store(self, key: str, answer: Answer) -> None:
        self._reload()
        self._entries[key] = answer
        if self._path:
            draft = self._path.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps(self._entries))
            draft.replace(self._path)

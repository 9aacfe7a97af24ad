"""Every call of a run, written down as it returns, so that a resumed run does not make it again."""

from collections import defaultdict
from pathlib import Path
from threading import Lock

from tollcheck.disk.writing import write_over
from tollcheck.evaluation.answers import as_lines
from tollcheck.evaluation.cases import digest_of
from tollcheck.evaluation.rates import RateCard
from tollcheck.evaluation.record import CALLS, Entry, append_entry, read_entries
from tollcheck.llm import Asker, Call, parse
from tollcheck.llm.calls import Shape


class Journal:
    """A question that got no reply before the run was resumed cost nothing, and is asked again."""

    def __init__(self, client: Asker, folder: Path, rate_card: RateCard | None) -> None:
        self._client, self._folder, self._rate_card = client, folder, rate_card
        entries = read_entries(folder)
        write_over(folder / CALLS, as_lines(entries))
        self._calls = {each.question: each.call for each in entries if each.call.reply is not None}
        self._lock = Lock()
        self._asking: dict[str, Lock] = defaultdict(Lock)

    def ask(
        self, instructions: str, question: str, shape: type[Shape], max_tokens: int = 512
    ) -> tuple[Call, Shape | None]:
        digest = digest_of(question)
        with self._lock:
            turn = self._asking[digest]
        with turn:
            if digest not in self._calls:
                self._write(digest, self._client.ask(instructions, question, shape, max_tokens)[0])
        call = self._calls[digest]
        return call, None if call.failure or call.reply is None else parse(call.reply, shape)

    def _write(self, digest: str, call: Call) -> None:
        cost = self._rate_card.price(call.tokens) if self._rate_card and call.tokens else None
        with self._lock:
            append_entry(self._folder, Entry(digest, call, cost))
            self._calls[digest] = call

"""A relayed request as text: only what its reader has not been shown."""

import json
from hashlib import sha256
from itertools import accumulate

from ch_ray.journal.folder import Folder
from ch_ray.journal.outside import Relayed
from ch_ray.models.protocol import Assistant, Message, Request, Result, ToolSpec
from ch_ray.outside.answers import FORMAT

_SEEN = "relay/seen.txt"
_REMEMBERED = 2000


class Transcript:
    """Something counts as shown once a request that held it has been answered."""

    def __init__(self, folder: Folder, *, full: bool = False) -> None:
        self._folder = folder
        self._marks = (folder.get(_SEEN) or b"").decode().split()
        self._seen = set() if full else set(self._marks)

    def new_messages(self, request: Request) -> tuple[Message, ...]:
        """Those after the conversation's last request and its reply."""
        known = [index for index, mark in enumerate(_prefixes(request)) if mark in self._seen]
        return request.messages[known[-1] + 1 :] if known else request.messages

    def text(self, key: str, relayed: Relayed) -> str:
        request = relayed.request
        new = self.new_messages(request)
        fresh = len(new) == len(request.messages)
        which = "a new conversation" if fresh else "its conversation goes on"
        parts = [f"=== Request {key}, to the {relayed.role}: {which}"]
        if fresh:
            parts += [
                "--- system",
                self._unseen(request.system),
                "--- tools",
                *map(self._tool, request.tools),
            ]
        parts += map(self._message, new)
        return "\n".join([*parts, *([] if self._seen else ["--- how to answer", FORMAT])])

    def frame(self, image: bytes) -> str:
        name = f"relay/frames/{_mark(image)}.png"
        # Its reader opens it as a file, wherever the run is kept.
        Folder(self._folder.path).put(name, image)
        return str(self._folder.path / name)

    def answered(self, request: Request) -> None:
        marks = [
            _prefixes(request)[-1],
            *map(_section_mark, _sections(request.system) + _sections(request.messages[0].text)),
        ]
        marks += (_mark(tool.model_dump_json()) for tool in request.tools)
        # "As before" means as the section of that heading last was.
        replaced = {mark.partition(":")[0] for mark in marks}
        kept = [mark for mark in self._marks if mark.partition(":")[0] not in replaced] + marks
        self._folder.put(_SEEN, "\n".join(kept[-_REMEMBERED:]).encode())

    def _unseen(self, text: str) -> str:
        """New conversations open alike, so a section that was shown before is only named."""
        sections = [(section, section.partition("\n")[0]) for section in _sections(text)]
        if len(sections) == 1:
            return text
        return "\n\n".join(
            f"{head} [as before]" if _section_mark(whole) in self._seen else whole for whole, head in sections
        )

    def _tool(self, tool: ToolSpec) -> str:
        if _mark(tool.model_dump_json()) in self._seen:
            return f"{tool.name} [as before]"
        return f"{tool.name}: {tool.description}\n  {json.dumps(tool.parameters, ensure_ascii=False)}"

    def _message(self, message: Message) -> str:
        if isinstance(message, Assistant):
            calls = (f"{call.name} {call.arguments}" for call in message.calls)
            return "\n".join(["--- you", *filter(None, (message.text, *calls))])
        if isinstance(message, Result):
            return f"--- result of {message.name}\n{message.text}"
        return f"--- message\n{self._unseen(message.text)}" + (
            f"\n[frame: {self.frame(message.image)}]" if message.image else ""
        )


def _sections(text: str) -> list[str]:
    """A comment in fenced code is no heading."""
    sections, fenced = [list[str]()], False
    for line in text.split("\n"):
        if line.startswith("# ") and sections[-1] and not fenced:
            sections.append([])
        sections[-1].append(line)
        fenced ^= line.startswith("```")
    return ["\n".join(lines).rstrip() for lines in sections]


def _section_mark(section: str) -> str:
    return _mark(section.partition("\n")[0]) + ":" + _mark(section)


def _prefixes(request: Request) -> list[str]:
    """A mark for the conversation after no message, after one, and so on."""
    start = _mark(request.system + " ".join(tool.name for tool in request.tools))
    return list(
        accumulate(request.messages, lambda mark, each: _mark(mark + each.model_dump_json()), initial=start)
    )


def _mark(content: str | bytes) -> str:
    return sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:12]

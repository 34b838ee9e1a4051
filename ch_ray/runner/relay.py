"""`model=relay`: each request waits in the run's folder for whoever answers it."""

from hashlib import sha256

from ch_ray.journal.folder import Folder
from ch_ray.journal.outside import Relayed, relay_box
from ch_ray.models.history import identify, vet
from ch_ray.models.protocol import Reply, Request


class RelayModel:
    """Its tokens are unknown, and count as none."""

    def __init__(self, folder: Folder, role: str, name: str) -> None:
        self._box = relay_box(folder)
        self._box.withdraw()
        self._role = role
        self._name = name
        self._used: list[str] = []

    async def reply(self, request: Request) -> Reply:
        # Whatever this has returned is in the journal by now.
        await self.close()
        # The seed stands for the position, so the key is the same after a resume, and no other request's.
        key = sha256(request.model_dump_json().encode()).hexdigest()[:12]
        answer = await self._box.ask(key, Relayed(role=self._role, request=request))
        self._used.append(key)
        message, flaw = vet(answer.model_copy(update={"calls": identify(answer.calls, request)}), None)
        return Reply(message=message, model=self._name, flaw=flaw)

    async def close(self) -> None:
        while self._used:
            await self._box.folder.io(self._box.forget, self._used.pop())

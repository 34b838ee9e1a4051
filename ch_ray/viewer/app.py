"""The server's routes. `run` names a member of a sweep or a tree's episode, and is empty for a lone run."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles
from pydantic_core import to_json
from starlette.types import ASGIApp

from ch_ray.errors import RunError, UsageError
from ch_ray.harness.edits import Author, Key
from ch_ray.harness.entries import Kind
from ch_ray.viewer import harness, steps
from ch_ray.viewer.guard import Guard
from ch_ray.viewer.handwork import Wish, as_commit
from ch_ray.viewer.nearby import read_nearby
from ch_ray.viewer.requests import read_request
from ch_ray.viewer.search import search
from ch_ray.viewer.site import OpenRun, Site
from ch_ray.viewer.timeline import last_start, timeline

_PATIENCE = 0.6
"""The seconds for which a request waits for the chapters, before it answers with what there is."""


async def _site(request: Request, site: str | None = None) -> Site:
    """A page names the folder that it shows, since the next `ch view` may take this one's port."""
    served: Site = request.app.state.site
    if site not in (None, str(served.folder)):
        raise UsageError(f"ch view now serves {served.folder}. Reload this page to see that.")
    return served


api = APIRouter(prefix="/api")


def make_app(site: Site, token: str | None) -> ASGIApp:
    app = FastAPI(openapi_url=None)
    app.state.site = site
    app.include_router(api)
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    app.add_exception_handler(RunError, _say_why)
    app.add_exception_handler(RequestValidationError, _say_why)
    return Guard(app, token)


TheSite = Annotated[Site, Depends(_site)]


def _run(site: TheSite, run: str = "") -> OpenRun:
    return site.run(run)


Run = Annotated[OpenRun, Depends(_run)]
Number = Annotated[int, Query(ge=0)]


@api.get("/site")
def get_site(site: TheSite) -> Response:
    kinds = {"sweep": site.roster is not None, "tree": site.tree is not None}
    return _json({"name": site.folder.name, "dir": str(site.folder), **kinds})


@api.get("/tree/{part}")
def get_tree(site: TheSite, part: Literal["heading", "parts", "episodes"]) -> Response:
    if not (tree := site.tree):
        raise UsageError(f"{site.folder} is not a tree.")
    return _json({"heading": tree.heading, "parts": tree.recorded, "episodes": tree.episodes}[part]())


@api.get("/wall")
def get_wall(site: TheSite) -> Response:
    return _json(site.wall())


@api.get("/screen")
def get_screen(site: TheSite, run: str = "") -> Response:
    return _json(site.screen(run))


@api.get("/timeline")
def get_timeline(site: TheSite, run: str = "", since: Number = 0) -> Response:
    reading = site.run(run).reading
    reading.refresh(_PATIENCE)
    if reading.voided:
        reading = site.run(run).reading
    return _json(timeline(reading, since, None if reading.last_record else site.status_of(run)))


@api.get("/step")
def get_step(run: Run, step: Number) -> Response:
    if step > run.reading.last_step:
        run.reading.refresh(0, now=True)
    return _json(steps.read_step(run.reading, step))


@api.get("/nearby")
def get_nearby(run: Run, step: Number) -> Response:
    return _json(read_nearby(run.reading.journal, step))


@api.get("/refinement")
def get_refinement(run: Run, step: Number, round: Number) -> Response:
    return _json(steps.read_refinement(run.reading.journal, step, round))


@api.get("/request")
def get_request(run: Run, step: Number, at: str) -> Response:
    return _json(read_request(run.reading.journal, step, at))


@api.get("/search")
def get_search(
    run: Run, words: Annotated[str, Query(min_length=1, max_length=200)], step: Number = 1
) -> Response:
    return _json(search(run.reading.journal, words, max(step, 1)))


@api.get("/harness")
def get_harness(run: Run, version: int | None = None) -> Response:
    """Null while the journal is still being read, or if the run has not begun."""
    run.reading.refresh(_PATIENCE)
    start = last_start(run.reading)
    if not start or not run.reading.has_caught_up:
        return _json(None)
    settings = start.settings.get("harness")
    with run.chronicle() as chronicle:
        frozen = isinstance(settings, dict) and bool(settings.get("frozen"))
        return _json(harness.read_harness(chronicle, version, frozen))


@api.get("/log")
def get_log(run: Run, author: Annotated[list[Author], Query()], before: int | None = None) -> Response:
    with run.chronicle() as chronicle:
        return _json(harness.read_log(chronicle, author, before))


@api.get("/version")
def get_version(run: Run, version: int, since: int | None = None) -> Response:
    with run.chronicle() as chronicle:
        return _json(harness.read_version(chronicle, version, since))


@api.get("/entry")
def get_entry(run: Run, kind: Kind, id: str, version: int) -> Response:
    with run.chronicle() as chronicle:
        return _json(harness.read_entry(chronicle, Key(kind, id), version))


def _editable(site: TheSite) -> None:
    if site.tree:
        raise UsageError("A tree's episodes are its evidence, and cannot be edited.")


@api.post("/wish", dependencies=[Depends(_editable)])
def post_wish(run: Run, wish: Annotated[Wish, Body()]) -> Response:
    run.reading.refresh(_PATIENCE, now=True)
    with run.chronicle() as chronicle:
        commit = as_commit(wish, chronicle)
    return _json({"at": run.courier.send(commit)})


@api.get("/outcome")
def get_outcome(run: Run, at: str) -> Response:
    """What came of a wish. Null while it waits."""
    if fault := run.courier.faults.get(at):
        raise RunError(fault)
    run.reading.refresh(_PATIENCE)
    with run.chronicle() as chronicle:
        return _json(chronicle.handwork.get(at))


def _json(value: object) -> Response:
    return Response(to_json(value), media_type="application/json")


def _say_why(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()[:3])
        return PlainTextResponse(
            f"The request cannot be read ({'; '.join(faults)}).".encode(errors="replace"), 400
        )
    return PlainTextResponse(
        str(error).encode(errors="replace"), 400 if isinstance(error, UsageError) else 503
    )

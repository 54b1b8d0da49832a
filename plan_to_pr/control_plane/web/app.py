"""The application: its routes, and how each failure is answered."""

import logging
from datetime import timedelta
from importlib.metadata import version

import sqlalchemy as sa
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from plan_to_pr.control_plane.database import Database
from plan_to_pr.control_plane.problems import Problem
from plan_to_pr.control_plane.web import agent_api, console, operator_api, sign_in
from plan_to_pr.control_plane.web.dependencies import Read
from plan_to_pr.control_plane.web.guards import Guards
from plan_to_pr.control_plane.web.rendering import render
from plan_to_pr.core.text import one_line


def create_app(database: Database, lost_after: timedelta) -> FastAPI:
    app = FastAPI(
        title="plan-to-pr control plane",
        version=version("plan-to-pr"),
        description='Send a bearer token. Every error is a JSON object with a "reason".',
        # FastAPI's own viewers load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.database, app.state.lost_after = database, lost_after
    for module in (agent_api, operator_api, sign_in, console):
        app.include_router(module.router)
    app.get("/health", tags=["operators"])(health)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    app.add_middleware(Guards)
    for kind in (Problem, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    for outage in (sa.exc.OperationalError, sa.exc.TimeoutError):
        app.add_exception_handler(outage, _explain)
    app.add_exception_handler(sign_in.SignInNeeded, lambda *_: RedirectResponse("/sign-in", 303))
    return app


def health(read: Read) -> dict[str, bool]:
    """Answers 503 when the database does not. Needs no token."""
    read.stop_reason()
    return {"ok": True}


async def _explain(request: Request, error: Exception) -> Response:
    status, reason = _status_and_reason(error)
    if not request.url.path.startswith(("/v1/", "/health")):
        return render(request, "problem.html", status, code=status, reason=reason)
    denial = {"decision": "deny"} if status in (401, 403) else {}
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({**denial, "reason": reason}, status, headers)


def _status_and_reason(error: Exception) -> tuple[int, str]:
    if isinstance(error, Problem):
        return error.status, str(error)
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        findings = [
            f"{'.'.join(map(str, item['loc'][1:])) or 'body'}: "
            + item["msg"].removeprefix("Value error, ")
            for item in error.errors()[:12]
        ]
        return 422, one_line("; ".join(findings))
    logging.getLogger("uvicorn.error").error("Database: %s", getattr(error, "orig", error))
    return 503, "The database is unavailable. Send the same request again later."

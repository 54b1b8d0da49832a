"""Console sessions, and the check that a form came from our own page."""

import hmac
import secrets
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from plan_to_pr.control_plane import access
from plan_to_pr.control_plane.problems import Forbidden, Problem
from plan_to_pr.control_plane.web.dependencies import Store
from plan_to_pr.control_plane.web.rendering import COOKIE, form_key, render


class SignInNeeded(Exception):
    pass


async def from_our_page(request: Request) -> None:
    if request.method == "GET":
        return
    cookie, sent = request.cookies.get(COOKIE), str((await request.form()).get("csrf", ""))
    # Other ports of this host share our cookies, so the browser's own word counts too.
    elsewhere = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if elsewhere or not cookie or not hmac.compare_digest(form_key(cookie).encode(), sent.encode()):
        raise Forbidden("This form is out of date or came from another site. Reload the page.")


def signed_in(request: Request, store: Store) -> str:
    with store.read() as db:
        token = access.signed_in(db, request.cookies.get(COOKIE, ""))
    if token is None:
        raise SignInNeeded
    request.state.operator = token.name
    return access.actor_of(token)


router = APIRouter(dependencies=[Depends(from_our_page)], include_in_schema=False)


@router.get("/sign-in")
def sign_in_page(request: Request) -> Response:
    # Before sign-in the cookie names no session; it only ties the form to this browser.
    cookie = request.cookies.get(COOKIE)
    fresh = cookie or secrets.token_urlsafe(32)
    response = render(request, "sign_in.html", csrf=form_key(fresh), problem=None)
    return response if cookie else _with_cookie(request, response, fresh)


@router.post("/sign-in")
def sign_in(request: Request, store: Store, token: Annotated[str, Form()] = "") -> Response:
    try:
        operator = access.authenticate(store, token, "operator")
    except Problem as problem:
        return render(request, "sign_in.html", problem.status, problem=str(problem))
    with store.write() as db:
        session = access.sign_in(db, operator)
    return _with_cookie(request, RedirectResponse("/", 303), session)


@router.post("/sign-out")
def sign_out(request: Request, store: Store) -> Response:
    with store.write() as db:
        access.sign_out(db, request.cookies[COOKIE])
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(COOKIE)
    return response


def _with_cookie(request: Request, response: Response, value: str) -> Response:
    secure = request.url.scheme == "https"
    response.set_cookie(COOKIE, value, httponly=True, samesite="lax", secure=secure)
    return response

"""Templates, and the figures in them as people read them."""

import hmac
import math
from datetime import datetime
from decimal import Decimal

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from plan_to_pr.control_plane.policy import dollars
from plan_to_pr.control_plane.schema import now
from plan_to_pr.core.text import count

COOKIE = "plan_to_pr_session"


def form_key(cookie: str) -> str:
    """Only a page served to this cookie's browser can know it."""
    return hmac.new(cookie.encode(errors="replace"), b"form", "sha256").hexdigest()


def _ago(moment: datetime) -> str:
    seconds = (now() - moment).total_seconds()
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{count(int(seconds // length), unit)} ago"
    return "just now"


def _duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def _axis_top(highest: float) -> float:
    """The next round number whose half is round too."""
    if highest <= 0:
        return 1
    power = 10.0 ** math.floor(math.log10(highest))
    return next(step * power for step in (1, 2, 3, 4, 6, 8, 10, 20) if step * power >= highest)


def _plain_number(value: float | None) -> str:
    return "" if value is None else f"{Decimal(str(value)).normalize():f}"


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(
    dollars=dollars,
    ago=_ago,
    duration=_duration,
    axis_top=_axis_top,
    plain_number=_plain_number,
    counted=count,
    grouped="{:,}".format,
)


def render(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    shared = {
        "url": request.url,
        "operator": getattr(request.state, "operator", None),
        "csrf": form_key(request.cookies.get(COOKIE, "")),
    }
    return HTMLResponse(_templates.get_template(template).render(shared | values), status)

"""Errors as pages for people, and as JSON under /api/v1."""

from dataclasses import dataclass
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from wsdlhunter.catalog.database import NoCatalog
from wsdlhunter.errors import UserError
from wsdlhunter.web.context import server_of
from wsdlhunter.web.rendering import render

_TITLES = {400: "That address is not quite right", 403: "Refused", 404: "Not found"}
_TITLES |= {409: "Not from here", 429: "Too many crawls", 503: "The catalog cannot be read"}
_DEFAULTS = {404: "There is nothing at this address.", 405: "This address does not take that."}


@dataclass(frozen=True, slots=True)
class Problem:
    detail: str


def failure(request: Request, status: int, message: str) -> Response:
    if _wants_json(request):
        return JSONResponse({"detail": message}, status)
    title = _TITLES.get(status, HTTPStatus(status).phrase)
    return render(request, "error.html", status, code=status, title=title, message=message)


def handle_failures(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    def refused(request: Request, error: HTTPException) -> Response:
        bare = error.detail == HTTPStatus(error.status_code).phrase
        message = _DEFAULTS.get(error.status_code, error.detail) if bare else error.detail
        response = failure(request, error.status_code, message)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        faults = error.errors()
        status = 404 if any(fault["loc"][0] == "path" for fault in faults) else 400
        lines = (f"Bad value for “{fault['loc'][-1]}”. {fault['msg']}." for fault in faults)
        return failure(request, status, " ".join(lines))

    @app.exception_handler(UserError)
    def unusable(request: Request, error: UserError) -> Response:
        if isinstance(error, NoCatalog) and server_of(request).crawls and not _wants_json(request):
            return render(request, "welcome.html")
        return failure(request, 503, str(error))


def _wants_json(request: Request) -> bool:
    return bool(request.scope["path"].startswith("/api/v1/"))

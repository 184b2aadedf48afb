"""One request from someone who is signed in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Annotated, Any

from anyio import to_thread
from fastapi import Depends, Request, Response
from fastapi.security.utils import get_authorization_scheme_param
from sqlalchemy import Connection

from memcat.model import UsageError
from memcat.server import door
from memcat.server.console import sessions
from memcat.server.console.browser import Form, browser_of, read_form
from memcat.server.console.rendering import render
from memcat.server.console.wording import plain_words
from memcat.server.errors import ApiError, Refused, as_api_error
from memcat.server.fleet.desk import Desk
from memcat.server.gate import Caller


class Visit:
    def __init__(self, request: Request, caller: Caller, form: Form) -> None:
        self.request, self.caller, self.form = request, caller, form
        self.server = caller.server
        self.desk = Desk(self.server.backend, caller.identity, self.clear)
        self._cleared: list[object] = []

    def clear(
        self, action: str, *, detail: Mapping[str, str] | None = None, own_review: bool = False
    ) -> None:
        """Through the gate. A page that asks the same thing twice makes one ledger entry."""
        if (asked := (action, detail or {}, own_review)) not in self._cleared:
            self.caller.clear_from_thread(action, detail=detail, own_review=own_review)
            self._cleared.append(asked)

    def may(self, action: str) -> bool:
        """For what a page offers or shows. Each action is still cleared when it is taken."""
        return self.caller.decide(action).permit

    def insist_on(self, action: str) -> None:
        """Refuse a form before it is filled in. Only a refusal is recorded as that action."""
        self.clear("view" if self.may(action) else action)

    def read(self) -> AbstractContextManager[Connection]:
        """The database, for a page that any viewer may see."""
        self.clear("view")
        return self.server.database.read()

    def lines(self, field: str) -> list[str]:
        return list(filter(None, map(str.strip, self.form.get(field, "").splitlines())))

    def show(self, template: str, **facts: Any) -> Response:
        return render(self.request, template, form=self.form, **facts)

    def attempt(self, act: Callable[[], Response], form_page: Callable[[], Response]) -> Response:
        """If the act fails, the form comes back as it was filled in, with the cause."""
        try:
            return act()
        except Refused:
            raise
        except (ApiError, UsageError) as error:
            failure = as_api_error(error)
        self.request.state.error = plain_words(failure.message)
        response = form_page()
        response.status_code = failure.status
        return response


async def checked_form(request: Request, caller: Caller) -> Form:
    form = await read_form(request)
    if not browser_of(request).sent_own_form(form):
        await caller.turn_away("connect", "forged-form")
        message = "The form is out of date or came from another site, so nothing was done."
        raise ApiError(403, "forged-form", f"{message} Open its page again.")
    return form


async def _visit(request: Request) -> Visit:
    server = request.app.state.server
    # A single sign-on proxy sends the company's token with each request.
    scheme, token = get_authorization_scheme_param(request.headers.get("authorization"))
    in_session = scheme.lower() != "bearer"
    if in_session:
        cookie = browser_of(request).cookie
        token = await to_thread.run_sync(sessions.token_of, server.database, cookie)
    caller = await door.admit(server, request.scope, token, in_session=in_session)
    request.state.caller = caller
    form = await checked_form(request, caller) if request.method == "POST" else Form()
    return Visit(request, caller, form)


Visiting = Annotated[Visit, Depends(_visit)]

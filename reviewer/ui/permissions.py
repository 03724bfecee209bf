"""Who may ask for what. A route that has no rule is refused to everybody, and all of Gradio's page is a lead's."""

from typing import Literal

from starlette.routing import compile_path

from reviewer.ui import gradio_adapter

Rule = Literal["anybody", "reviewer", "lead", "nobody"]

_REVIEWER_PATHS = """
    /reviewer/instructions/show /reviewer/instructions/read /reviewer/{uid}/replies /reviewer/{uid}/replies/read
    /reviewer/{uid}/photos/{id}/{size} /reviewer/{uid}/next /reviewer/{uid}/decide /reviewer/{uid}/pulse
    /reviewer/{uid}/skip /reviewer/{uid}/undo /reviewer/{uid}/cards /reviewer/{uid}/filters /reviewer/{uid}/examples
    /reviewer/{uid}/history /reviewer/{uid}/last /reviewer/{uid}/grid/next /reviewer/{uid}/grid/accept
    /reviewer/{uid}/grid/undo /reviewer/session /reviewer/password /reviewer/sign-out
    /reviewer/{uid}/classes /reviewer/{uid}/description /reviewer/{uid}/describe /review
    /reviewer/{uid}/captions /reviewer/{uid}/captions/photos /reviewer/{uid}/captions/edits
    /reviewer/{uid}/captions/edit /reviewer/{uid}/captions/undo
    /reviewer/{uid}/captions/choices /reviewer/{uid}/captions/similar /reviewer/{uid}/tag
    /reviewer/{uid}/packs/take /reviewer/{uid}/packs/{number}/file /reviewer/{uid}/packs/result
"""
_LEAD_PATHS = """
    /reviewer/instructions/draft /reviewer/instructions/save
    /reviewer/{uid}/inbox /reviewer/{uid}/inbox/imported /reviewer/{uid}/inbox/answer /reviewer/{uid}/inbox/all-done
    /reviewer/{uid}/inbox/import-done /reviewer/{uid}/inbox/keep /reviewer/{uid}/inbox/merge
    /reviewer/{uid}/inbox/take-back /reviewer/{uid}/overview
    /reviewer/{uid}/browse/options /reviewer/{uid}/browse/prepare /reviewer/{uid}/browse/search
    /reviewer/{uid}/browse/all /reviewer/{uid}/browse/photo /reviewer/{uid}/browse/act /reviewer/{uid}/browse/undo
    /reviewer/{uid}/agreement.{form} /reviewer/upload /reviewer/upload/check
    /reviewer/upload/discard /reviewer/import/preview /reviewer/import/start
    /reviewer/{uid}/captions/preview /reviewer/{uid}/captions/replace
"""
_OPEN_PATHS = """
    /reviewer/sign-in /reviewer/catalog /reviewer/static/{name:path} /review/
    /reviewer/invitation /reviewer/invitation/check /reviewer/invitation/accept
"""
# The first path that matches gives the rule, so the open ones come last.
_PATHS: dict[Rule, str] = {
    "reviewer": _REVIEWER_PATHS,
    "lead": f"{_LEAD_PATHS} {gradio_adapter.PAGE_PATHS}",
    "anybody": f"{_OPEN_PATHS} {gradio_adapter.PUBLIC_PATHS}",
}
ROUTES: dict[str, Rule] = {path: rule for rule, paths in _PATHS.items() for path in paths.split()}
_PATTERNS = [(compile_path(path)[0], rule) for path, rule in ROUTES.items()]


def of_path(path: str) -> Rule:
    return next((rule for pattern, rule in _PATTERNS if pattern.fullmatch(path)), "nobody")

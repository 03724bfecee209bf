"""The output and error files of OpenAI's Batch API, for Chat Completions and Responses. `custom_id` names the photo."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from reviewer.importing.columns.aliases import plain_heading
from reviewer.importing.datasets import nested
from reviewer.importing.records import RowError, as_object, objects_in, printable, text

_FENCED = re.compile(r"```(?:json)?\s*(\{.*\})\s*```", re.DOTALL | re.IGNORECASE)
_COLUMN_ROLES = ("stage", "severity", "caption", "confidence", "alternatives", "probabilities")


def is_line(cells: Mapping[str, Any]) -> bool:
    return "custom_id" in cells and any(isinstance(cells.get(part), dict) for part in ("response", "error"))


def fits(headings: Collection[str]) -> bool:
    """Return whether these plain headings are those that `row_of` gives."""
    return "custom id" in headings and "label" in headings


def row_of(line: Mapping[str, Any], keep: Collection[str]) -> dict[str, Any]:
    """Return a line's cells, or raise `RowError` where the request failed or the model gave no whole answer.

    One file can mix replies in words with replies in JSON, so the diagnosis of either goes in the column "label".
    A label's other fields, and those whose plain heading is in `keep`, become columns.
    """
    reply = _reply(line).strip()
    try:
        parsed = json.loads(fenced[1] if (fenced := _FENCED.search(reply)) else reply)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        return {"custom_id": line["custom_id"], "label": reply}
    fields = nested.spread(parsed)
    columns = {
        key: value
        for key, value in fields.items()
        if nested.role_of(key) in _COLUMN_ROLES or plain_heading(key) in keep
    }
    rest = {key: value for key, value in fields.items() if key not in columns}
    return {"custom_id": line["custom_id"], "label": json.dumps(rest, ensure_ascii=False)} | columns


def _reply(line: Mapping[str, Any]) -> str:
    response = as_object(line.get("response"))
    body, status = as_object(response.get("body")), response.get("status_code") or 200
    if (error := line.get("error") or body.get("error")) or status != 200:
        cause = as_object(error).get("message") or as_object(error).get("code") or error or status
        raise RowError("importing.row.request_failed", cause=_quoted(cause))
    choice = next(iter(objects_in(body.get("choices"))), {})
    message = as_object(choice.get("message"))
    items = [item for item in objects_in(body.get("output")) if item.get("phase") != "commentary"]
    messages = [message, *(item for item in items if item.get("type") == "message")]
    parts = [part for each in messages for part in objects_in(each.get("content"))]
    if refusal := next(filter(None, (part.get("refusal") for part in (message, *parts))), None):
        raise RowError("importing.row.model_refused", refusal=_quoted(refusal))
    stop = as_object(body.get("incomplete_details")).get("reason") or choice.get("finish_reason") or body.get("status")
    if stop in ("length", "content_filter") or body.get("status") == "incomplete":
        raise RowError("importing.row.reply_cut_short", cause=_quoted(stop))
    calls = [*(as_object(call.get("function")) for call in objects_in(message.get("tool_calls"))), *items]
    written = "".join(text(part.get("text")) for part in parts)
    for reply in (*(call.get("arguments") for call in calls), message.get("content"), written, choice.get("text")):
        if isinstance(reply, str) and reply.strip():
            return reply
    raise RowError("importing.row.empty_reply")


def _quoted(value: object) -> str:
    return printable(text(value)[:200]).replace("\0", "")

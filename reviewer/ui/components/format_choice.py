"""The part of the Export page that asks what the export is for, and recommends a format."""

from collections.abc import Collection, Sequence

import gradio as gr

from reviewer.services.exports import FORMATS, PURPOSES, Purpose
from reviewer.ui.components.html import panel, render


class FormatChoice:
    """Each purpose has a list of formats that never changes, and the browser itself describes the one chosen.

    So the format that is shown and the one that is sent come from the same values, however late the server answers,
    and a server that has been restarted accepts them.
    """

    def __init__(self) -> None:
        titles = [(purpose.title.worded("page"), purpose.name) for purpose in PURPOSES]
        first = PURPOSES[0]
        self.fields = [gr.Radio(titles, value=first.name, label="What is the export for?", elem_id="purpose")]
        self._card = panel("format", at_first=_card(first, first.formats[0]))
        self._folds = []
        for purpose in PURPOSES:
            with gr.Accordion("Other formats", open=False, visible=_has_others(purpose) and purpose is first) as fold:
                labels = [(FORMATS[name].use.worded("page"), name) for name in purpose.formats]
                formats = gr.Radio(labels, value=purpose.formats[0], label="Format", show_label=False)
            self.fields.append(formats)
            self._folds.append(fold)

    def follow(self, link: gr.Checkbox, include: gr.Radio, *, unreviewed: Collection[str]) -> None:
        """Keep the description current, and offer `link` only for a format that writes each photo as a file.

        `unreviewed` are the values of `include` that only a format which takes unreviewed photos is offered.
        """
        reviewed = [(label, value) for label, value in include.choices if value not in unreviewed]
        offers = [
            {
                "name": purpose.name,
                "hasOthers": _has_others(purpose),
                "cards": {name: _card(purpose, name) for name in purpose.formats},
                "linkable": [name for name in purpose.formats if FORMATS[name].can_link],
                "includes": {
                    name: include.choices if FORMATS[name].takes_unreviewed else reviewed for name in purpose.formats
                },
            }
            for purpose in PURPOSES
        ]
        inputs = [gr.JSON(offers, visible=False), include, *self.fields]
        outputs = [self._card, link, include, *self._folds]
        gr.on([field.change for field in self.fields], None, inputs, outputs, js="showFormat", trigger_mode="multiple")


def chosen(values: Sequence[str]) -> str:
    """Return the name of the format that the values of a `FormatChoice`'s fields stand for."""
    purpose, *formats = values
    return formats[[each.name for each in PURPOSES].index(purpose)]


def _has_others(purpose: Purpose) -> bool:
    return len(purpose.formats) > 1


def _card(purpose: Purpose, name: str) -> str:
    return render("format", format=FORMATS[name], recommended=FORMATS[purpose.formats[0]])

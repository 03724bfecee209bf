"""Whether a written question and answer fit the label that they were written for. It reads English."""

import re

from reviewer.labels.mentions import Claim, Mentions, yes_or_no
from reviewer.labels.normalize import HEALTHY, overlap
from reviewer_db.records import Diagnosis

_CLOSED = re.compile(r"(?i)\W*(?:is|are|does|do|has|have|could|was)\b(?!.*\bor\b)")
_SICK = re.compile(r"(?i)\b(?:diseased|sick|unhealthy|infected|(?:a|any|of) disease)\W*$")


def is_negative(answer: str) -> bool:
    return yes_or_no(answer) == "no"


class Checker:
    def __init__(self, mentions: Mentions) -> None:
        self._mentions = mentions

    def fits(self, said: Diagnosis, question: str, answer: str) -> bool:
        """The answer names no other crop or problem, denies neither of its own, and says yes or no rightly."""
        if not all(self._marks(said, self._mentions.read(answer))) or self._denies(said, answer):
            return False
        marks = self._marks(said, self._mentions.read(question))
        if _SICK.search(question):
            marks.append(said.problem != HEALTHY)
        if not (marks and _CLOSED.match(question)):
            return all(marks) or is_negative(answer) or " or " in question  # "How do I cure this rust?" of a blight
        return yes_or_no(answer) == ("yes" if all(marks) else "no")

    def states(self, said: Diagnosis, answer: str) -> bool:
        return any(self._marks(said, Claim([], self._mentions.read(answer).problems)))

    def is_about(self, said: Diagnosis, question: str, answer: str, reference: str) -> bool:
        """The question names the problem and no other, and the answer brings in none that the reference lacks."""
        asked, allowed = self._mentions.read(question), self._mentions.read(reference).problems
        others = [its for its in self._mentions.read(answer).problems if its not in (*allowed, HEALTHY)]
        return bool(asked.problems) and all(self._marks(said, Claim(asked.crops, [*asked.problems, *others])))

    def _denies(self, said: Diagnosis, answer: str) -> bool:
        """Only by its full name: "not late blight" and "no leaf spot" leave "septoria leaf spot" standing."""
        denied, name = self._mentions.read(answer, denied=True), self._mentions.vocabulary.name
        crops = [name("crop", its) for its in denied.crops]
        problems = [name("problem", its, said.crop) for its in denied.problems]
        stated = self._mentions.read(answer)
        return said.problem in problems or (said.crop in crops and not stated.crops and not problems)

    def _marks(self, said: Diagnosis, claim: Claim) -> list[bool]:
        """For each name, whether it is the label's. Where the label has no crop, any is."""
        name = self._mentions.vocabulary.name
        crops = [overlap(name("crop", its), said.crop) for its in claim.crops if said.crop]
        return crops + [overlap(name("problem", its, said.crop), said.problem or "") for its in claim.problems]

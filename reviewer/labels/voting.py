"""A council's proposal for one photo, whether its votes were imported or asked for."""

from collections.abc import Sequence

from reviewer.labels.consensus import consensus
from reviewer.labels.diagnosis import diagnosis, main_problem
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db.records import Label, Proposal


def proposal(
    source: int, photo: int, cast: Sequence[tuple[str, Label]], standing_in: Label, quorum: int, vocabulary: Vocabulary
) -> Proposal:
    """Stored with the label of a member who gave the consensus, for its caption. Votes are counted on reading."""
    votes = tuple(vote._replace(caption=None) for _, vote in cast)
    agreed = diagnosis(consensus(tuple(map(vocabulary.read, votes)), quorum))
    captions = {f"caption by {member}": vote.caption for member, vote in cast if vote.caption}
    found = Proposal(source, photo, standing_in, votes=votes, raw=captions)
    if not agreed.problem:
        return found._replace(fallback=bool(main_problem(standing_in)))
    agreeing = [vote for _, vote in cast if diagnosis(vocabulary.read(vote)) == agreed]
    label = next((vote for vote in agreeing if vote.caption), agreeing[0])
    own_caption = None if main_problem(standing_in) else standing_in.caption
    return found._replace(label=label._replace(caption=own_caption or label.caption))

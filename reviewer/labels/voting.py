from reviewer.labels.consensus import council_proposal

proposal = council_proposal

"""Visual question answering: running and scoring the questions of LeafBench and CDDM."""

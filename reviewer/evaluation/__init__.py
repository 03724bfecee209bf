"""Scoring models: on experts' labels, and on the questions of LeafBench and CDDM."""

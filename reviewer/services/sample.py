"""The simulated project that a new user tries the product on."""

from reviewer.sample_project.build import make as make

"""Classifiers as torch modules, and their solvers."""

from aal.models.logistic import L1Logistic, L2Logistic
from aal.models.naive_bayes import NaiveBayes
from aal.models.stacking import StackingClassifier

__all__ = ["L1Logistic", "L2Logistic", "NaiveBayes", "StackingClassifier"]

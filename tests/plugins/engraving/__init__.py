"""Tests of scores, figures and reports."""

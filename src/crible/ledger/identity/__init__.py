"""Which stored finding, if any, each finding of a new report is. Pure functions.

In doubt, a finding is new: a duplicate costs a click, and a wrongly inherited dismissal hides a
flaw.
"""

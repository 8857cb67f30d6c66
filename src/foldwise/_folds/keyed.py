"""The former names of `chunked`."""

from foldwise._folds import chunked
from foldwise._folds.chunked import Layout as Plan
from foldwise._folds.chunked import Tally
from foldwise._folds.chunked import draw_seed as draw_key

__all__ = ["Dealer", "Plan", "Tally", "draw_key"]


class Dealer(chunked.Dealer):
    plan = chunked.Dealer.lay_out

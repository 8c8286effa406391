"""The gambler's problem: Sutton and Barto, example 4.3.  tdlab --plugin gambler.py gambler"""

from collections.abc import Iterator

from tdlab.plugin import world

GOAL, HEADS = 16, 0.4


@world("gambler", title="The gambler", start=GOAL // 2, picture="chain", gamma=1, alpha=0.05)
def gambler() -> Iterator[tuple]:
    """Stakes on a bent coin, until the money is gone or doubled."""
    for capital in range(1, GOAL):
        for stake in range(1, min(capital, GOAL - capital) + 1):
            yield capital, f"stake-{stake}", capital + stake, HEADS, capital + stake == GOAL
            yield capital, f"stake-{stake}", capital - stake, 1 - HEADS, 0

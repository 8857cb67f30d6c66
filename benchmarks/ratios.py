"""Turns the timings of one run into ratios, as a Markdown table."""

from dataclasses import dataclass, field

from workload import LIMIT, OURS

HEADINGS = [
    *("Workload", "foldwise", "Baseline", "Speed-up", "Target"),
    *("Over the fastest other", "Time over the memory limit"),
]


@dataclass
class Row:
    name: str
    baseline: str
    target: float
    seconds: dict[str, float] = field(default_factory=dict)

    def speedup(self, contender):
        return self.seconds[contender] / self.seconds[OURS]

    def fastest_other(self):
        others = set(self.seconds) - {OURS, LIMIT, self.baseline}
        return min(others, key=self.seconds.get, default=None)

    def cells(self):
        speedup, other = self.speedup(self.baseline), self.fastest_other()
        return [
            self.name,
            duration(self.seconds[OURS]),
            f"{duration(self.seconds[self.baseline])} {self.baseline}",
            times(speedup),
            f"{self.target:,g}x" + ("" if speedup >= self.target else " **missed**"),
            f"{times(self.speedup(other))} {other}" if other else "",
            f"{1 / self.speedup(LIMIT):.2f}x" if LIMIT in self.seconds else "",
        ]


def duration(seconds):
    unit, size = ("us", 1e-6) if seconds < 1e-3 else ("ms", 1e-3)
    return f"{float(f'{seconds / size:.3g}'):,g} {unit}"


def times(ratio):
    return f"{ratio:,.{0 if ratio >= 20 else 1 if ratio >= 3 else 2}f}x"


def table(rows):
    lines = [HEADINGS, ["---"] * len(HEADINGS), *(row.cells() for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

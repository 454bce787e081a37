"""How often the effect's interval covers the truth in simulated schools: python benchmarks/effect.py [TRIALS]"""

import sys
from pathlib import Path

from timing import row

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from trials import SCHOOLS, coverage

if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 500
    row("School", "Planted effect", "Draws", "Trials with an interval", "Covered", "Mean estimate", "Found a gain")
    row(*["---"] * 7)
    for name, school in SCHOOLS.items():
        for planted in (0, 0.1):
            found = coverage(school, planted, trials)
            shares = (f"{found.covered:.1%}", f"{found.estimate:+.3f}", f"{found.gains:.1%}")
            row(name, f"{planted:.2f}", round(found.draws), found.trials, *shares)

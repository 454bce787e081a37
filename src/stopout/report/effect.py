"""effect.html: whether contact helped. It holds totals only, so it does not show who was held back."""

from stopout.evaluation.effect import Trial
from stopout.report import effect_summary as summary
from stopout.report.page import HERE, render_page


def effect_page(trial: Trial) -> str:
    """The whole page, which needs no other file."""
    return render_page(
        HERE / "templates/effect.html",
        assets=[HERE / "styles/effect.css"],
        trial=trial,
        summary=summary,
    )

"""What the results of all commands have in common: a short `repr`, and a table for pandas and notebooks."""

from abc import ABC, abstractmethod
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

ROWS_IN_A_NOTEBOOK = 10


class Result(ABC):
    """A command's result. A dataclass that extends it must be declared with `repr=False`."""

    @abstractmethod
    def headline(self) -> str:
        """The result in one line."""

    @abstractmethod
    def to_pandas(self) -> "pd.DataFrame":
        """Its main table."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline()}>"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.headline())}</p>{self.to_pandas().to_html(max_rows=ROWS_IN_A_NOTEBOOK)}"

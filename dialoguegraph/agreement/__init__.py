"""How far raters agree, and what they agree on, from an Arrow table with the columns task, worker and label."""

from dialoguegraph.agreement.aggregation import consensus, disputes
from dialoguegraph.agreement.report import Report, measure

__all__ = ["Report", "consensus", "disputes", "measure"]

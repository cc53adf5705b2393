"""The sentence for each kind of step in `core.class_rules`."""

from symverify.core import class_rules as rules
from symverify.core.rules import Rule

# A template, and the fields of the record that fill it.
FILLED: dict[type[Rule], tuple[str, ...]] = {
    rules.Instantiation: ("These bounds together give the claim.",),
    rules.GroundHypothesis: ("By hypothesis.",),
    rules.UniversalAtPoint: ("What holds at every point holds at {}.", "point"),
    rules.InfimumAtPoint: ("An infimum is a lower bound, also at {}.", "point"),
    rules.SupremumAtPoint: ("A supremum is an upper bound, also at {}.", "point"),
    rules.NearExtremum: ("For any {} > 0, some point {} comes that near to {}.", "delta", "point", "binder"),
    rules.AttainedExtremum: ("The value {} is attained, at {} say.", "binder", "point"),
    rules.PowerLaw: ("A law of powers and products.",),
    rules.Bookkeeping: ("By the definitions, and the choice of the constants.",),
    rules.Samplewise: ("The statement above holds on every sample, and {} is monotone.", "operator"),
    rules.LeastInTable: ("Compare the values in the table.",),
    rules.RowsOfTable: ("Go through the table.",),
    rules.TiesInTable: ("Keep every tie.",),
    rules.ColumnFormulas: ("Put in the formulas.",),
    rules.ChangeOfSign: ("Change the sign.",),
    rules.ExcessInClass: ("Subtract the best risk in the class.",),
    rules.Tolerance: ("Subtract the infimum of the empirical risk.",),
    rules.WorstExcess: ("Take the largest risk among the minimizers, and subtract the best risk in the class.",),
    rules.BasicBound: ("No minimizer with this tolerance has a larger excess risk.",),
    rules.SlackOfBound: ("Subtract the excess risk from its bound.",),
    rules.TotalError: ("Add the two errors.",),
    rules.ApproximationError: ("Subtract the best risk of all from the best risk in the class.",),
    rules.EstimationError: ("Subtract the best risk in the class.",),
    rules.ErrorDecomposition: ("Add the approximation and estimation errors: the best risk in the class cancels.",),
    rules.RoundedSize: ("Round {} up. No smaller order is possible, even with a size that is not whole.", "size"),
    rules.EmptyCells: ("These cells hold no point of the sample, and they make up half of the interval.",),
}

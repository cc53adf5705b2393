"""Whether a step's sentence comes before its formulas, as a plan does, or after them, as a conclusion."""

from symverify.core import calculus_rules as calculus
from symverify.core import class_rules as classes
from symverify.core import extremum_rules as extrema
from symverify.core import matrix_rules as matrices
from symverify.core import method_rules as methods
from symverify.core import probability_rules as chance
from symverify.core import rate_rules as rates
from symverify.core import reasoning_rules as reasoning
from symverify.core import risk_rules as risk
from symverify.core import rules
from symverify.core.proof import Proof

# Their sentences look back, at the premises or at the statement. So do those of their subclasses.
_CONCLUSIONS: tuple[type[rules.Rule], ...] = (
    *(rules.Evaluation, rules.Signs, rules.Algebra, rules.Solver, rules.Factorization, rules.Conjunction),
    *(rules.Antisymmetry, rules.LinearCombination, rules.Theorem, reasoning.Presumption, reasoning.Combination),
    *(calculus.CasesOfLimit, calculus.Continuity, calculus.RiemannSums, calculus.Telescoping, calculus.PartialProducts),
    *(calculus.IntegralTest, calculus.MonotoneFactor, calculus.Remainder, calculus.Jensen, calculus.DiagonalTerms),
    *(calculus.SingleTerm, calculus.SetsAndSequences, calculus.ConstantDifference, calculus.InfiniteValues),
    *(extrema.MonotonePiece, extrema.Infimum, extrema.Minimizers, extrema.Minimum, extrema.Separation),
    *(risk.Periodicity, risk.PartialMinimum, risk.IntegerRange, risk.StationaryPoints, risk.SolverMinimum),
    *(risk.VanishingGradient, risk.KuhnTuckerPoint, risk.ConvexDifference, risk.StrongConvexity, risk.LagrangeCurves),
    *(risk.Homogeneity, risk.LeastEigenvalue, risk.BelowEigenvalue, risk.ExponentOnLines, risk.LocalPowerGap),
    *(risk.SeparationByCompactness, risk.SeparationByConvexity, risk.SeparationByGrowth, risk.RivalMinimizer),
    *(risk.EscapingSequence, risk.Definiteness, risk.RayleighQuotient, risk.QuadraticScaling, risk.Extremum),
    *(risk.Optimizers, risk.ValuesOfExtrema, risk.PointwiseBound, risk.SolvedConstraints, risk.ParameterRate),
    *(classes.Instantiation, classes.Samplewise, classes.AttainedExtremum, classes.LeastInTable, classes.EmptyCells),
    *(matrices.MatrixStructure, matrices.SignOfForm),
    *(methods.Entropy, methods.Divergence, methods.FisherInformation, methods.LeastInteger),
    *(chance.AlgebraOfMoments, chance.OutcomeByOutcome, chance.TailBound, chance.MeanOfProduct, chance.ConvexMean),
    *(chance.BoundedExponent, chance.Lyapunov, chance.SignOfMean, chance.ImpossibleEvent, chance.CovarianceDeterminant),
    *(chance.TowerRule, chance.Independence, chance.IndependentFactors, chance.MeanOfSum, chance.StatedMoment),
    *(chance.CasesOfSubscripts, chance.Consistency, chance.SampleSize),
    *(chance.ChanceOfMiss, chance.PowerOfTest, chance.Coverage),
    *(rates.Asymptotics, rates.StatedRate, rates.Oscillation, rates.FixedVariable, rates.LawAtEachIndex),
    *(rates.CentralLimit, rates.StrongLaw, rates.OrderOfMean, rates.OrderOfDeviation, rates.ContinuousMapping),
)


def concludes(proof: Proof) -> bool:
    match proof.rule:
        case rules.Conventions(rewrites=False) | rules.ComputedValue():
            return concludes(proof.premises[0])
        case classes.EmpiricalMinimizers():
            return concludes(proof.premises[1])
    return isinstance(proof.rule, _CONCLUSIONS)

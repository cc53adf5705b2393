# quicktions is the standard library's Fraction, compiled. It ships no types.
from fractions import Fraction as Fraction

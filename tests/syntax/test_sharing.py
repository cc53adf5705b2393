import pickle

from symverify.syntax import sharing
from symverify.syntax.latex import parse


def reloaded(text):
    return sharing.loads(pickle.dumps(parse(text)))


def test_equal_subtrees_of_two_pickles_are_one_object():
    first, second = reloaded("a = (x + 1)^2"), reloaded("(x + 1)^2 = b")
    assert first == parse("a = (x + 1)^2")
    assert first.args[1] is second.args[0]


def test_numbers_keep_their_printed_precision():
    left, right = reloaded("0.5 x = 0.50 x").args
    assert (left.args[0].style, right.args[0].style) == ("0.5", "0.50")

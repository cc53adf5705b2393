"""Steps in floating point, at many arbitrary choices of everything that they leave open.

This tells in a fraction of a millisecond what is worth asking the engine. It never proves anything.
"""

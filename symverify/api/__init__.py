"""The public Python interface: SymPy objects and strings in, results out."""

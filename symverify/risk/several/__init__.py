"""Several variables: one method of minimization to a module."""

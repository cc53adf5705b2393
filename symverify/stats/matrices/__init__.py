"""Vectors and matrices of symbolic size, random ones included. Matrices never commute by accident."""

"""Finds the units in tables and arrays, and accounts for all that lies beside them."""

"""The formula as written: one immutable tree, its parsers and its printer."""

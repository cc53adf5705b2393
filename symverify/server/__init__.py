"""`symverify server`: the checker as a language server."""

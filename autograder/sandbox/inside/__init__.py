"""The fork server and its children. Nothing here ever holds the reference, a key or a mark."""

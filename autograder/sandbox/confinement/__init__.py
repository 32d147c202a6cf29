"""The kernel's means of confining a child. Linux only."""

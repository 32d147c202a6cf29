"""Runs student code in other processes.

The trusted side is client, processes, connection and module. The server and its children run
server, heap, rehearsal, child, importer, salvage, versions and stand_ins, and never hold the
reference, a key or a mark. Both sides use preloading to settle what is imported before a child is
forked. The rest is shared too, so that the reference runs just as a student's module does.
"""

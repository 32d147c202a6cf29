"""What runs on a platform, or on a worker of a cluster: one submission a process."""

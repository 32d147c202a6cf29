"""The pytest graders. They ship to students, so they hold no key."""

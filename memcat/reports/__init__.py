"""Pages for people: the access report, and the laptop's report."""

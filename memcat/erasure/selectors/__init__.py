"""What to erase: a person, a project, an age, or chosen passages."""

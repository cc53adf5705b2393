"""What is known at each point of a note, where it came from, and how far it reaches."""
